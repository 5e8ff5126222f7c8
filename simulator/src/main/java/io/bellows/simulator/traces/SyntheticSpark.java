package io.bellows.simulator.traces;

import io.bellows.model.SparkApp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Days of made-up Spark work. A query scans a few tables with long tasks, and joins them in stages of many short ones. */
public final class SyntheticSpark {
    private static final int DAY_SECONDS = 86_400;
    private static final int SHUFFLE_PARTITIONS = 200;

    /** How the queries arrive. */
    public enum Kind {
        /** One query an application, mostly in office hours. */
        AD_HOC,
        /** Pipelines of a few queries, back to back. */
        BATCH,
        /** Notebooks that stay open all day. */
        SESSIONS
    }

    private final Random random;

    private SyntheticSpark(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
    }

    public static Trace day(long seed, List<Kind> kinds) {
        SyntheticSpark maker = new SyntheticSpark(seed);
        List<SparkApp> apps = kinds.stream()
                .flatMap(kind -> maker.applications(kind, 1.0 / kinds.size()).stream())
                .toList();
        String caveat =
                "No trace was given, so this is a synthetic day of Spark (seed " + seed + "), not your workload.";
        return new Trace("synthetic day", List.of(), Optional.of(caveat), Trace.UNDATED_START, apps, Optional.empty());
    }

    private List<SparkApp> applications(Kind kind, double share) {
        return switch (kind) {
            case AD_HOC ->
                arrivals(240 * share, true).stream()
                        .map(time -> application(List.of(time), 1))
                        .toList();
            case BATCH ->
                arrivals(26 * share, false).stream()
                        .map(time -> application(
                                Collections.nCopies(random.nextInt(2, 7), time), Math.pow(2, random.nextInt(-1, 2))))
                        .toList();
            case SESSIONS ->
                IntStream.range(0, 4)
                        .mapToObj(notebook -> application(arrivals(30 * share, true), 1))
                        .toList();
        };
    }

    private List<Double> arrivals(double count, boolean officeHours) {
        return Stream.generate(() -> random.nextDouble() * DAY_SECONDS)
                .filter(time -> !officeHours
                        || random.nextDouble() < 0.15 + 0.85 * Math.pow(Math.sin(Math.PI * time / DAY_SECONDS), 4))
                .limit(Math.round(count))
                .sorted()
                .toList();
    }

    private SparkApp application(List<Double> submits, double stretch) {
        return new SparkApp(
                "synthetic",
                IntStream.range(0, submits.size())
                        .mapToObj(index -> new SparkApp.Query(submits.get(index), index - 1, 0, stages(stretch)))
                        .toList());
    }

    private List<SparkApp.Stage> stages(double stretch) {
        double largestScan = Math.min(800, logNormal(70, 1.2));
        List<SparkApp.Stage> stages = new ArrayList<>();
        List<Integer> joined = List.of();
        int tables = random.nextInt(1, 6);
        for (int table = 0; table < tables; table++) {
            double tasks = table == 0 ? largestScan : largestScan * Math.pow(random.nextDouble(), 4);
            stages.add(SparkApp.Stage.around(List.of(), 2 + (int) tasks, stretch * logNormal(190, 0.4)));
            List<Integer> inputs =
                    Stream.concat(joined.stream(), Stream.of(stages.size() - 1)).toList();
            stages.add(SparkApp.Stage.around(inputs, SHUFFLE_PARTITIONS, stretch * logNormal(15, 0.6)));
            joined = List.of(stages.size() - 1);
        }
        stages.add(SparkApp.Stage.around(joined, random.nextInt(1, 6), stretch * logNormal(15, 0.6)));
        return stages;
    }

    private double logNormal(double median, double sigma) {
        return median * Math.exp(sigma * random.nextGaussian());
    }
}
