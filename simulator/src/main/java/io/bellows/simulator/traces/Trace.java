package io.bellows.simulator.traces;

import io.bellows.model.Job;
import io.bellows.model.Profile;
import io.bellows.model.SparkApp;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Jobs in order of arrival.
 *
 * @param caveat what a reader of the results must know about where the jobs came from
 * @param start the time from which the jobs' seconds count, which is what schedules see
 * @param spark the Spark applications, in a trace that has those in place of jobs
 * @param asItRan what event logs say of the real run
 */
public record Trace(
        String name,
        List<Job> jobs,
        Optional<String> caveat,
        Instant start,
        List<SparkApp> spark,
        Optional<AsItRan> asItRan) {
    /** A Monday at midnight. */
    public static final Instant UNDATED_START = Instant.parse("2026-01-05T00:00:00Z");

    /** From the first event to the last, and how long all the executors lived. */
    public record AsItRan(long fromMillis, long toMillis, double executorHours) {
        AsItRan plus(AsItRan other) {
            return new AsItRan(
                    Math.min(fromMillis, other.fromMillis),
                    Math.max(toMillis, other.toMillis),
                    executorHours + other.executorHours);
        }

        public double hours() {
            return (toMillis - fromMillis) / 3.6e6;
        }
    }

    public static Trace ofSpark(String name, Instant start, List<SparkApp> applications) {
        return new Trace(name, List.of(), Optional.empty(), start, applications, Optional.empty());
    }

    /** The jobs and the Spark queries. */
    public int size() {
        return jobs.size()
                + spark.stream().mapToInt(app -> app.queries().size()).sum();
    }

    private Stream<SparkApp.Query> queries() {
        return spark.stream().flatMap(app -> app.queries().stream());
    }

    public long tasks() {
        return jobs.stream().mapToLong(Job::tasks).sum()
                + spark.stream().mapToLong(SparkApp::tasks).sum();
    }

    public double taskHours() {
        return (jobs.stream()
                                .mapToDouble(job -> job.tasks() * job.taskSeconds())
                                .sum()
                        + queries().mapToDouble(SparkApp.Query::taskSeconds).sum())
                / 3600;
    }

    public Trace {
        jobs = jobs.stream()
                .sorted(Comparator.comparingDouble(Job::submitSeconds))
                .toList();
    }

    /**
     * The most work that arrives in one hour, in nodes, with each job's work spread over at least its tasks' run time.
     */
    public int busiestHourNodes(Profile profile) {
        Map<Long, Double> byHour = new HashMap<>();
        for (Job job : jobs) {
            long hours = (long) Math.ceil(Math.max(1, job.taskSeconds() / 3600));
            LongStream.range(0, hours)
                    .forEach(hour -> byHour.merge(
                            (long) (job.submitSeconds() / 3600) + hour,
                            job.nodeSeconds(profile) / hours / 3600,
                            Double::sum));
        }
        queries()
                .forEach(query -> byHour.merge(
                        (long) (query.submitSeconds() / 3600),
                        query.taskSeconds() / profile.nodeVcores() / 3600,
                        Double::sum));
        return (int) Math.ceil(Collections.max(byHour.values()));
    }
}
