package io.bellows.core.sources.spark;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Works out which stages' output an application may still read. Spark cannot say whether a finished shuffle will be read
 * again, so a job's output counts as needed for a while after the job has ended.
 */
final class NeededStages {
    /** A stage that wrote output, and when that expires. */
    record Writer(SparkApi.Stage stage, Instant until) {}

    private final List<SparkApi.Job> jobs;

    /** When the output of each job expires, for those whose output has not. */
    private final Map<Integer, Instant> expiries = new HashMap<>();

    /** The ended jobs whose input was written by earlier jobs of their own query, which are needed for as long. */
    private final Set<Integer> fedByTheirQuery = new HashSet<>();

    NeededStages(List<SparkApi.Execution> queries, List<SparkApi.Job> jobs, Duration keepFor, Instant now)
            throws IOException {
        this.jobs = jobs;
        Set<Integer> ended = new HashSet<>();
        for (SparkApi.Job job : jobs) {
            if (job.status().matches("SUCCEEDED|FAILED")) {
                ended.add(job.jobId());
                // A stream never reads an earlier batch's output. A job whose end has no time may have ended just now.
                Instant until = SparkApi.time(job.completionTime()).orElse(now).plus(keepFor);
                if (until.isAfter(now) && !job.isBatchOfAStream()) {
                    expiries.put(job.jobId(), until);
                }
            } else {
                expiries.put(job.jobId(), Use.IN_USE);
            }
        }
        Set<Integer> listed = jobs.stream().map(SparkApi.Job::jobId).collect(Collectors.toSet());
        for (SparkApi.Execution query : queries) {
            List<Integer> own = query.jobIds();
            boolean running = query.status().equals("RUNNING");
            if (running && !listed.containsAll(own)) {
                throw new IOException("it has forgotten a job of a running query; raise spark.ui.retainedJobs");
            }
            // Adaptive SQL runs each shuffle as a job of its own, whose output the query's later jobs read.
            Optional<Instant> until = running
                    ? Optional.of(Use.IN_USE)
                    : own.stream()
                            .flatMap(id -> Stream.ofNullable(expiries.get(id)))
                            .max(Comparator.naturalOrder());
            until.ifPresent(time -> own.stream().filter(listed::contains).forEach(id -> expiries.put(id, time)));
            own.stream().sorted().skip(1).filter(ended::contains).forEach(fedByTheirQuery::add);
        }
    }

    boolean none() {
        return expiries.isEmpty();
    }

    /** Throws if a stage has been forgotten, because an answer that leaves some data out would pass for the whole. */
    List<Writer> writers(List<SparkApi.Stage> stages) throws IOException {
        Map<Integer, SparkApi.Stage> firstAttempts = new TreeMap<>();
        stages.forEach(stage -> firstAttempts.merge(
                stage.stageId(), stage, (one, other) -> one.attemptId() < other.attemptId() ? one : other));
        Map<Integer, Instant> byRdd = new HashMap<>();
        List<SparkApi.Stage> live = new ArrayList<>();
        for (SparkApi.Job job : jobs) {
            Instant until = expiries.get(job.jobId());
            for (int id : until == null ? List.<Integer>of() : job.stageIds()) {
                SparkApi.Stage stage = firstAttempts.get(id);
                // Spark drops skipped stages first, however new they are.
                if (stage == null && !fedByTheirQuery.contains(job.jobId())) {
                    throw forgotten();
                }
                if (stage != null) {
                    live.add(stage);
                    byRdd.merge(
                            stage.lastRdd(), requireNonNull(until), BinaryOperator.maxBy(Comparator.naturalOrder()));
                }
            }
        }
        if (mayReuseAForgottenStage(firstAttempts, live)) {
            throw forgotten();
        }
        Map<Integer, Writer> writers = new TreeMap<>();
        for (SparkApi.Stage stage : stages) {
            Instant until = byRdd.get(stage.lastRdd());
            if (until != null && stage.shuffleWriteBytes() > 0) {
                writers.put(stage.stageId(), new Writer(requireNonNull(firstAttempts.get(stage.stageId())), until));
            }
        }
        return List.copyOf(writers.values());
    }

    private static IOException forgotten() {
        return new IOException("it has forgotten a stage whose output may be needed; raise spark.ui.retainedStages");
    }

    /** Spark drops its oldest stages. A stage that has not run, and whose RDD is as old as those, may stand for one of them. */
    private static boolean mayReuseAForgottenStage(Map<Integer, SparkApi.Stage> stages, List<SparkApi.Stage> live) {
        List<SparkApi.Stage> ran = stages.values().stream()
                .filter(stage -> !stage.status().matches("PENDING|SKIPPED"))
                .toList();
        Set<Integer> known = ran.stream().map(SparkApi.Stage::lastRdd).collect(Collectors.toSet());
        int firstLive = live.stream().mapToInt(SparkApi.Stage::stageId).min().orElse(0);
        int newestEarlierRdd = ran.stream()
                .filter(stage -> stage.stageId() < firstLive)
                .mapToInt(SparkApi.Stage::lastRdd)
                .max()
                .orElse(Integer.MAX_VALUE);
        return IntStream.range(0, firstLive).anyMatch(id -> !stages.containsKey(id))
                && live.stream()
                        .anyMatch(stage -> !known.contains(stage.lastRdd()) && stage.lastRdd() < newestEarlierRdd);
    }
}
