package io.bellows.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.json.Json;
import io.bellows.engine.Cloud;
import io.bellows.model.Profile;
import io.bellows.policy.Demand;
import io.bellows.policy.Text;
import io.bellows.policy.read.PolicyReader;
import io.bellows.simulator.run.Contender;
import io.bellows.simulator.run.Result;
import io.bellows.simulator.run.Simulation;
import io.bellows.simulator.traces.Trace;
import io.bellows.simulator.traces.TraceReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sizing by demand against the baselines, on a folder of traces. All figures are simulated. */
final class Quality {
    private static final int MAX_NODES = 198;

    private final List<Trace> traces;
    private final List<Trace> spark;
    private final List<Trace> recurring;

    /** Geometric means over traces; for waste, of billed hours over work. */
    record Summary(double waste, double mean, double weighted, double redone, int killed, double resizesAnHour) {
        static Summary of(List<Result> results) {
            ToDoubleFunction<ToDoubleFunction<Result>> mean = figure -> Math.exp(results.stream()
                    .mapToDouble(figure)
                    .map(value -> Math.log(Math.max(1, value)))
                    .average()
                    .orElseThrow());
            return new Summary(
                    mean.applyAsDouble(result -> 1 + result.waste()) - 1,
                    mean.applyAsDouble(Result::meanDelaySeconds),
                    mean.applyAsDouble(Result::weightedDelaySeconds),
                    results.stream().mapToDouble(Result::redone).average().orElseThrow(),
                    results.stream().mapToInt(Result::tasksKilled).sum(),
                    results.stream().mapToInt(Result::resizes).sum()
                            / results.stream().mapToDouble(Result::hours).sum());
        }

        List<Double> over(Summary baseline) {
            return Stream.of(waste / baseline.waste, mean / baseline.mean, weighted / baseline.weighted)
                    .map(Bench::round)
                    .toList();
        }

        @Override
        public String toString() {
            return String.format(Locale.ROOT, "%.2f | %.0f s | %.0f s", waste, mean, weighted);
        }
    }

    Quality(Path folder) throws IOException {
        List<Trace> all = read(folder);
        traces = all.stream().filter(trace -> trace.spark().isEmpty()).toList();
        recurring = all.stream().filter(Quality::lastsDays).toList();
        spark = all.stream()
                .filter(trace -> !trace.spark().isEmpty() && !lastsDays(trace))
                .toList();
    }

    /** Reads a figure off the line through the two nearest results, on logarithmic axes. */
    static double onLine(List<Summary> results, ToDoubleFunction<Summary> x, ToDoubleFunction<Summary> y, double at) {
        List<Summary> sorted =
                results.stream().sorted(Comparator.comparingDouble(x)).toList();
        int right = (int) Math.max(
                1,
                Math.min(
                        sorted.size() - 1,
                        sorted.stream().filter(one -> x.applyAsDouble(one) < at).count()));
        Summary from = sorted.get(right - 1);
        Summary to = sorted.get(right);
        return y.applyAsDouble(from)
                * Math.pow(
                        y.applyAsDouble(to) / y.applyAsDouble(from),
                        Math.log(at / x.applyAsDouble(from)) / Math.log(x.applyAsDouble(to) / x.applyAsDouble(from)));
    }

    /** The CSV traces in a folder and below it. */
    static List<Trace> read(Path folder) throws IOException {
        List<Trace> found = new ArrayList<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(path -> path.toString().endsWith(".csv"))
                    .sorted()
                    .toList()) {
                try (InputStream in = Files.newInputStream(file)) {
                    found.add(TraceReader.read(file.toString(), in, Profile.EMR));
                }
            }
        }
        assertThat(found).as("the traces in %s", folder).isNotEmpty();
        return found;
    }

    private List<Result> run(Function<Trace, Contender> contender, Profile profile) {
        return traces.parallelStream()
                .map(trace -> Simulation.run(contender.apply(trace), trace, profile))
                .toList();
    }

    static boolean lastsDays(Trace trace) {
        return trace.spark().stream().anyMatch(app -> app.submitSeconds() > 3 * 86_400);
    }

    private List<Result> balanced(Profile profile) {
        return run(trace -> Contender.demand(Demand.BALANCED, MAX_NODES), profile);
    }

    /** EMR's own rules only ever see CloudWatch, so they are the baseline of emr-yarn too. */
    private List<Result> baseline(Profile profile) {
        Profile nativeView = profile.cloud() == Cloud.EMR
                ? Profile.EMR.withNodes(profile.boot(), profile.nodeMemoryMb(), profile.nodeVcores())
                : profile;
        return run(trace -> Contender.baselines(nativeView, trace, MAX_NODES).get(0), nativeView);
    }

    JsonNode compare() {
        ObjectNode ratios = traces.isEmpty() ? Json.object() : compareJobs();
        ratios.set("forecast", ForecastQuality.compare(recurring));
        return spark.isEmpty() ? ratios : ratios.setAll(SparkQuality.compare(spark));
    }

    private ObjectNode compareJobs() {
        ObjectNode ratios = Json.object();
        List<Runnable> byTrace = new ArrayList<>();
        Bench.heading("Platform", "Scaler", "Waste", "Mean delay", "Weighted delay", "Killed", "Resizes an hour");
        for (Profile profile : Profile.ALL) {
            List<Result> baseline = baseline(profile);
            List<List<Result>> demands = Arrays.stream(Demand.values())
                    .map(demand -> run(trace -> Contender.demand(demand, MAX_NODES), profile))
                    .toList();
            Stream<List<Result>> others = profile.equals(Profile.EMR_YARN)
                    ? Stream.empty()
                    : Stream.concat(
                            Stream.of(baseline),
                            (profile.cloud() == Cloud.EMR
                                            ? Stream.of(Contender.emrRules(1, MAX_NODES))
                                            : Stream.of(
                                                    Contender.dataproc(0.2, 0.2, MAX_NODES),
                                                    Contender.dataproc(0.05, 1, MAX_NODES)))
                                    .map(other -> run(trace -> other, profile)));
            Stream.concat(others, demands.stream()).forEach(results -> {
                Summary summary = Summary.of(results);
                Bench.row(
                        profile.name(),
                        results.get(0).policy(),
                        summary,
                        summary.killed(),
                        String.format(Locale.ROOT, "%.1f", summary.resizesAnHour()));
            });
            List<Result> balanced = demands.get(Demand.BALANCED.ordinal());
            ratios.putPOJO(profile.name(), Summary.of(balanced).over(Summary.of(baseline)));
            IntStream.range(0, traces.size())
                    .forEach(index -> byTrace.add(() -> Bench.row(
                            profile.name(),
                            traces.get(index).name().replace(".csv", ""),
                            Summary.of(List.of(balanced.get(index))),
                            Summary.of(List.of(baseline.get(index))))));
        }
        Bench.heading(
                "Platform", "Trace", "Waste", "Mean delay", "Weighted delay", "Baseline's waste", "mean", "weighted");
        byTrace.forEach(Runnable::run);
        return ratios;
    }

    /** The same constants with the boot time halved and doubled, and with each trace left out. */
    JsonNode robustness() {
        ObjectNode ratios = Json.object();
        Bench.heading("Platform", "Variation", "Waste, mean and weighted delay over the baseline's");
        for (Profile reference : Profile.ALL) {
            BiConsumer<String, List<Double>> report = (variation, figures) -> {
                Bench.row(reference.name(), variation, figures);
                ratios.putPOJO(reference.name() + ", " + variation, figures);
            };
            for (Duration boot :
                    List.of(reference.boot().dividedBy(2), reference.boot().multipliedBy(2))) {
                Profile profile = reference.withNodes(boot, reference.nodeMemoryMb(), reference.nodeVcores());
                report.accept(
                        "boot " + Text.duration(boot),
                        Summary.of(balanced(profile)).over(Summary.of(baseline(profile))));
            }
            List<Result> balanced = balanced(reference);
            List<Result> baseline = baseline(reference);
            IntStream.range(0, traces.size())
                    .forEach(index -> report.accept(
                            "without " + traces.get(index).name(),
                            without(balanced, index).over(without(baseline, index))));
        }
        return ratios;
    }

    private static Summary without(List<Result> results, int index) {
        return Summary.of(IntStream.range(0, results.size())
                .filter(other -> other != index)
                .mapToObj(results::get)
                .toList());
    }

    /** The longest trace from a cold JVM, then the one with the most jobs against ten of it in a row. */
    JsonNode speed() {
        List<Trace> days = spark.isEmpty() ? SparkQuality.generated(1) : spark;
        Contender informed = Contender.of(
                "spark",
                PolicyReader.read("p", "{max: 198, demand: balanced, readSpark: true}")
                        .orElseThrow());
        double sparkDay =
                days.stream().mapToDouble(day -> seconds(informed, day)).max().orElseThrow();
        return (traces.isEmpty() ? Json.object() : speedOfJobs()).put("sparkDaySeconds", Bench.round(sparkDay));
    }

    private ObjectNode speedOfJobs() {
        ToDoubleFunction<Trace> span =
                trace -> trace.jobs().get(trace.jobs().size() - 1).submitSeconds();
        double longest = seconds(Collections.max(traces, Comparator.comparingDouble(span)));
        Trace once = Collections.max(
                traces, Comparator.comparingInt(trace -> trace.jobs().size()));
        Trace tenfold = new Trace(
                "ten",
                IntStream.range(0, 10)
                        .boxed()
                        .flatMap(copy -> once.jobs().stream().map(job -> job.later(copy * span.applyAsDouble(once))))
                        .toList(),
                Optional.empty(),
                Trace.UNDATED_START,
                List.of(),
                Optional.empty());
        double single = Bench.percentile(List.of(seconds(once), seconds(once), seconds(once)), 0.5);
        return Json.object()
                .put("longestTraceSeconds", Bench.round(longest))
                .put("tenTimesTheJobsRatio", Bench.round(seconds(tenfold) / single))
                .put("heapMb", Runtime.getRuntime().maxMemory() >> 20);
    }

    private static double seconds(Trace trace) {
        return seconds(Contender.demand(Demand.BALANCED, MAX_NODES), trace);
    }

    private static double seconds(Contender contender, Trace trace) {
        long start = System.nanoTime();
        Simulation.run(contender, trace, Profile.DATAPROC);
        return (System.nanoTime() - start) / 1e9;
    }
}
