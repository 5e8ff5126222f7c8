package io.bellows.simulator.traces;

import static java.util.stream.Collectors.joining;

import io.bellows.core.BadInput;
import io.bellows.model.Job;
import io.bellows.model.SparkApp;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.DoubleStream;

/** The jobs of a trace as a reader finds them, and what it has to say about the file. */
public final class TraceBuilder {
    private static final double LONGEST_SECONDS = 366 * 86_400.0;
    private static final long MOST_TASKS = 200_000_000;

    /** A time below this, which is in 1985, is not a date but a count of seconds from some start. */
    private static final double EARLIEST_DATE = 5e8;

    private static final double LATEST_DATE = 5e9;

    /** What a job costs in the trace and in the results of the policies that run at once. */
    private static final long BYTES_A_JOB = 250;

    private final String file;
    private final List<Job> jobs = new ArrayList<>();
    private final List<SparkApp> spark = new ArrayList<>();
    private final Map<String, Integer> leftOut = new TreeMap<>();
    private final Set<String> caveats = new LinkedHashSet<>();

    Optional<Trace.AsItRan> asItRan = Optional.empty();

    public TraceBuilder(String file) {
        this.file = file;
    }

    void add(Job job) {
        if (jobs.size() >= Runtime.getRuntime().maxMemory() / BYTES_A_JOB) {
            throw new BadInput(file + ": the trace has more than " + jobs.size()
                    + " jobs, which is all that fits in Java's memory; raise -Xmx, or pass a shorter trace");
        }
        jobs.add(job);
    }

    void add(SparkApp app) {
        spark.add(app);
    }

    /** Counts a row or an application that is no job, by what it is instead. */
    void leaveOut(String kind) {
        leaveOut(1, kind);
    }

    void leaveOut(int count, String kind) {
        if (count > 0) {
            leftOut.merge(kind, count, Integer::sum);
        }
    }

    void caveat(String sentence) {
        caveats.add(sentence);
    }

    public Trace trace() {
        if (jobs.isEmpty() && spark.isEmpty()) {
            throw new BadInput(file + ": the trace holds no job that ran");
        }
        DoubleSummaryStatistics arrivals = DoubleStream.concat(
                        jobs.stream().mapToDouble(Job::submitSeconds),
                        spark.stream()
                                .flatMap(app -> app.queries().stream())
                                .mapToDouble(SparkApp.Query::submitSeconds))
                .summaryStatistics();
        long tasks = jobs.stream().mapToLong(Job::tasks).sum()
                + spark.stream().mapToLong(SparkApp::tasks).sum();
        double origin = arrivals.getMin() > 86_400 ? Math.floor(arrivals.getMin()) : 0;
        if (tasks > MOST_TASKS) {
            throw new BadInput(file + ": a trace may hold at most 200 million tasks");
        }
        if (arrivals.getMax() - origin > LONGEST_SECONDS) {
            boolean dated = origin >= EARLIEST_DATE && arrivals.getMax() < LATEST_DATE;
            throw new BadInput(file + ": a trace may span at most 366 days"
                    + (dated
                            ? ", and this one runs from " + Instant.ofEpochSecond((long) origin) + " to "
                                    + Instant.ofEpochSecond((long) arrivals.getMax()) + "; pass a part of it"
                            : "; are its times in seconds?"));
        }
        jobs.replaceAll(job -> job.later(-origin));
        if (!jobs.isEmpty()) {
            caveat(
                    "A job trace has no shuffle data, so it runs as with 'shuffle: remote'. Spark and Hive jobs do have some.");
        }
        if (!leftOut.isEmpty()) {
            caveat(leftOut.entrySet().stream()
                    .map(kind -> kind.getValue() + " " + kind.getKey())
                    .collect(joining(", ", "Left out: ", ".")));
        }
        return new Trace(
                String.valueOf(Path.of(file).getFileName()),
                jobs,
                Optional.of(String.join(" ", caveats)).filter(text -> !text.isEmpty()),
                origin < EARLIEST_DATE ? Trace.UNDATED_START : Instant.ofEpochSecond((long) origin),
                spark.stream().map(app -> app.later(-origin)).toList(),
                asItRan);
    }
}
