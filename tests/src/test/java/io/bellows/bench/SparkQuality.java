package io.bellows.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.json.Json;
import io.bellows.engine.Cloud;
import io.bellows.model.Profile;
import io.bellows.policy.Demand;
import io.bellows.policy.Policy;
import io.bellows.policy.read.PolicyReader;
import io.bellows.simulator.run.Contender;
import io.bellows.simulator.run.Simulation;
import io.bellows.simulator.traces.SyntheticSpark;
import io.bellows.simulator.traces.Trace;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Sizing by demand against the clouds' own scalers on Spark workloads, by what Bellows may read. All figures are simulated. */
final class SparkQuality {
    private static final int MAX_NODES = 198;
    /** Of each kind. With fewer, the ratios are mostly the baselines' luck: Dataproc's delay varies by half between sets of five, and by a tenth between sets of 15. */
    private static final int GENERATED_DAYS = 30;

    /** The constants were set on the given days and on other generated ones than these. */
    private static final long FIRST_SEED = 3001;

    private static final List<Double> SHARES = List.of(1.0, 0.5, 0.25, 0.1, 0.05);

    /** The reactive scaler that waits about as long as Bellows does. */
    private static final double NEAREST_SHARE = 0.25;

    private record View(String name, Profile profile, String policy) {}

    private static final List<View> VIEWS = List.of(
            new View("emr", Profile.EMR, ""),
            new View("emr-yarn", Profile.EMR_YARN, "readSpark: false"),
            new View("emr-spark", Profile.EMR_YARN, "readSpark: true"),
            new View("dataproc", Profile.DATAPROC, ""),
            new View("dataproc-spark", Profile.DATAPROC, "readSpark: true"));

    private SparkQuality() {}

    static List<Trace> generated(int days) {
        return LongStream.range(FIRST_SEED, FIRST_SEED + days)
                .boxed()
                .flatMap(seed -> Arrays.stream(SyntheticSpark.Kind.values())
                        .map(kind -> SyntheticSpark.day(seed, List.of(kind))))
                .toList();
    }

    static ObjectNode compare(List<Trace> given) {
        ObjectNode ratios = Json.object();
        ratios.set("spark", compare("given", given));
        return ratios.set("generatedSpark", compare("generated", generated(GENERATED_DAYS)));
    }

    private static JsonNode compare(String name, List<Trace> traces) {
        Bench.heading(
                "Spark, " + name + " days",
                "Scaler",
                "Waste",
                "Mean delay",
                "Weighted delay",
                "Redone",
                "Bill over the baseline's");
        Quality.Summary emr = row("emr", Contender.emrRules(5, MAX_NODES), Profile.EMR, traces, null);
        Quality.Summary dataproc =
                row("dataproc", Contender.dataproc(0.05, 1, MAX_NODES), Profile.DATAPROC, traces, null);

        List<Quality.Summary> reactive = SHARES.stream()
                .map(share -> row("emr", Contender.reactive(share, MAX_NODES), Profile.EMR, traces, emr))
                .toList();
        Map<String, Quality.Summary> seen = new HashMap<>();
        ObjectNode ratios = Json.object();
        for (View view : VIEWS) {
            Quality.Summary baseline = view.profile().cloud() == Cloud.EMR ? emr : dataproc;
            Policy policy = PolicyReader.read("policy", "max: " + MAX_NODES + "\ndemand: balanced\n" + view.policy())
                    .orElseThrow();
            Quality.Summary ours =
                    row(view.name(), Contender.of("demand: balanced", policy), view.profile(), traces, baseline);
            seen.put(view.name(), ours);
            ratios.putPOJO(view.name(), figures(ours, baseline));
        }
        ratios.putPOJO("reactive", figures(reactive.get(SHARES.indexOf(NEAREST_SHARE)), emr));
        BiFunction<String, String, Double> bill = (more, less) ->
                Bench.round((1 + seen.get(more).waste()) / (1 + seen.get(less).waste()));
        ratios.putObject("billOfSeeingMore")
                .put("emr-yarn", bill.apply("emr-yarn", "emr"))
                .put("emr-spark", bill.apply("emr-spark", "emr-yarn"))
                .put("dataproc-spark", bill.apply("dataproc-spark", "dataproc"));
        Quality.Summary informed = seen.get("emr-spark");
        ratios.put(
                "billOverReactiveAtEqualDelay",
                Bench.round((1 + informed.waste())
                        / Quality.onLine(reactive, Quality.Summary::mean, one -> 1 + one.waste(), informed.mean())));
        for (Demand demand : List.of(Demand.COST, Demand.SPEED)) {
            ratios.putPOJO(
                    demand.code(),
                    row("emr-spark", Contender.demand(demand, MAX_NODES), Profile.EMR_YARN, traces, emr)
                            .over(informed));
        }
        return ratios;
    }

    /** Waste, mean delay and weighted delay over the baseline's, the share of work redone, and the bill over the baseline's. */
    private static List<Double> figures(Quality.Summary ours, Quality.Summary baseline) {
        return Stream.concat(
                        ours.over(baseline).stream(),
                        Stream.of(ours.redone(), (1 + ours.waste()) / (1 + baseline.waste()))
                                .map(Bench::round))
                .toList();
    }

    private static Quality.Summary row(
            String name, Contender scaler, Profile profile, List<Trace> traces, Quality.Summary baseline) {
        Quality.Summary summary = Quality.Summary.of(traces.parallelStream()
                .map(trace -> Simulation.run(scaler, trace, profile))
                .toList());
        Bench.row(
                name,
                scaler.name(),
                summary,
                String.format(Locale.ROOT, "%.2f%%", 100 * summary.redone()),
                baseline == null ? 1 : Bench.round((1 + summary.waste()) / (1 + baseline.waste())));
        return summary;
    }
}
