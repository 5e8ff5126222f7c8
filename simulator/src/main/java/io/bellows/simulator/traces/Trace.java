package io.bellows.simulator.traces;

import io.bellows.model.Job;
import io.bellows.model.Profile;
import io.bellows.model.SparkApp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Jobs in order of arrival.
 *
 * @param caveat what a reader of the results must know about where the jobs came from
 * @param start the time from which the jobs' seconds count, which is what schedules see
 * @param spark the Spark applications, in a trace that has those in place of jobs
 */
public record Trace(String name, List<Job> jobs, Optional<String> caveat, Instant start, List<SparkApp> spark) {
    /** A Monday at midnight. */
    public static final Instant UNDATED_START = Instant.parse("2026-01-05T00:00:00Z");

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

    /** A day of jobs without shuffle data: small queries that follow office hours, hourly pipelines and a heavy batch at night. */
    public static Trace syntheticDay(long seed, Profile profile) {
        Random random = new Random(seed);
        int memoryMb = profile.nodeMemoryMb() / profile.nodeVcores();
        List<Job> jobs = new ArrayList<>();
        for (double time = 0; time < 86_400; time -= Math.log(1 - random.nextDouble()) * 60) {
            double activity = 0.1 + 0.9 * Math.pow(Math.sin(Math.PI * time / 86_400), 4);
            if (random.nextDouble() < activity) {
                jobs.add(new Job(
                        time, (int) Math.ceil(logNormal(random, 15, 1.2)), logNormal(random, 90, 0.8), memoryMb, 1));
            }
        }
        for (int hour = 0; hour < 24; hour++) {
            jobs.add(new Job(
                    hour * 3600 + 300,
                    (int) logNormal(random, hour == 2 || hour == 3 ? 1500 : 120, 0.3),
                    logNormal(random, 420, 0.3),
                    memoryMb,
                    1));
        }
        return new Trace(
                "synthetic day",
                jobs,
                Optional.of("No trace was given, so this is a synthetic day (seed " + seed + "), not your workload."),
                UNDATED_START,
                List.of());
    }

    private static double logNormal(Random random, double median, double sigma) {
        return median * Math.exp(sigma * random.nextGaussian());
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
