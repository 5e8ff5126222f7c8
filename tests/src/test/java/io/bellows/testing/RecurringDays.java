package io.bellows.testing;

import io.bellows.model.SparkApp;
import io.bellows.simulator.traces.SyntheticSpark;
import io.bellows.simulator.traces.Trace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Ten days of made-up Spark work that comes back more or less faithfully. */
public final class RecurringDays {
    private static final int DAYS = 10;
    private static final int DAY_SECONDS = 86_400;

    private RecurringDays() {}

    /** Pipelines that start up to this late each day, vary in size, and are sometimes skipped, beside a few queries that come once. */
    public static Trace scheduled(long seed, Duration lateness, boolean weekends) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        List<SparkApp> pipelines =
                SyntheticSpark.day(seed, List.of(SyntheticSpark.Kind.BATCH, SyntheticSpark.Kind.AD_HOC))
                        .spark()
                        .stream()
                        .filter(app -> app.queries().size() > 1)
                        .toList();
        List<SparkApp> apps = new ArrayList<>();
        for (int day = 0; day < DAYS; day++) {
            for (SparkApp pipeline : pipelines) {
                if ((weekends || day % 7 < 5) && random.nextDouble() > 0.08) {
                    apps.add(resized(pipeline, Math.exp(0.15 * random.nextGaussian()))
                            .later(day * DAY_SECONDS + random.nextDouble() * lateness.toSeconds()));
                }
            }
            apps.addAll(oneOffs(random, day, 3));
        }
        return trace(apps);
    }

    /** Short jobs on the quarter hour: six a day and one every four hours. A run starts up to 90 s late, is up to a fifth larger or smaller, and is skipped one time in twenty. */
    public static Trace onTheQuarterHour(long seed) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        List<SparkApp> pipelines =
                SyntheticSpark.day(seed, List.of(SyntheticSpark.Kind.BATCH)).spark();
        List<SparkApp> apps = new ArrayList<>();
        for (int job = 0; job < 7; job++) {
            SparkApp pipeline = pipelines.get(job);
            int queries = Math.min(pipeline.queries().size(), job == 0 ? 1 : random.nextInt(1, 4));
            SparkApp shorter = new SparkApp(pipeline.name(), pipeline.queries().subList(0, queries));
            int period = job == 0 ? DAY_SECONDS / 6 : DAY_SECONDS;
            for (int due = 900 * random.nextInt(period / 900); due < DAYS * DAY_SECONDS; due += period) {
                if (random.nextDouble() > 0.05) {
                    apps.add(resized(shorter, random.nextDouble(0.8, 1.2))
                            .later(due + random.nextDouble(90) - shorter.submitSeconds()));
                }
            }
        }
        IntStream.range(0, DAYS).forEach(day -> apps.addAll(oneOffs(random, day, 3)));
        return trace(apps);
    }

    /** Queries that share nothing but office hours. */
    public static Trace unscheduled(long seed) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        return trace(IntStream.range(0, DAYS)
                .boxed()
                .flatMap(day -> oneOffs(random, day, 60).stream())
                .toList());
    }

    private static List<SparkApp> oneOffs(Random random, int day, int count) {
        List<SparkApp> all = new ArrayList<>(SyntheticSpark.day(random.nextLong(), List.of(SyntheticSpark.Kind.AD_HOC))
                .spark());
        Collections.shuffle(all, random);
        return all.stream()
                .limit(count)
                .map(app -> app.later(day * DAY_SECONDS))
                .toList();
    }

    private static SparkApp resized(SparkApp app, double factor) {
        return new SparkApp(
                app.name(),
                app.queries().stream()
                        .map(query -> new SparkApp.Query(
                                query.submitSeconds(),
                                query.after(),
                                query.pauseSeconds(),
                                query.stages().stream()
                                        .map(stage -> new SparkApp.Stage(
                                                stage.parents(),
                                                (int) Math.ceil(stage.tasks() * factor),
                                                stage.cycle(),
                                                true))
                                        .toList()))
                        .toList());
    }

    private static Trace trace(List<SparkApp> apps) {
        return Trace.ofSpark(
                "ten days",
                Trace.UNDATED_START,
                apps.stream()
                        .sorted(Comparator.comparingDouble(SparkApp::submitSeconds))
                        .toList());
    }
}
