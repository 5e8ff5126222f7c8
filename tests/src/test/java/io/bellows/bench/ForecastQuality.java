package io.bellows.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.json.Json;
import io.bellows.model.Profile;
import io.bellows.policy.read.PolicyReader;
import io.bellows.simulator.run.Contender;
import io.bellows.simulator.run.Simulation;
import io.bellows.simulator.traces.Trace;
import io.bellows.testing.RecurringDays;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The mean delay with a forecast, over the delay that the same bill buys without one. All figures are simulated. */
final class ForecastQuality {
    /** The forecast's constants were set on other seeds. */
    private static final long FIRST_SEED = 2001;

    private static final int WORKLOADS = 3;

    private ForecastQuality() {}

    static ObjectNode compare(List<Trace> given) {
        Bench.heading(
                "Ten days of",
                "Platform",
                "Bill over balanced's",
                "Mean delay over balanced's",
                "Delay at an equal bill");
        ObjectNode ratios = Json.object();
        BiConsumer<String, LongFunction<Trace>> judge = (name, maker) -> ratios.set(
                name,
                compare(
                        name,
                        LongStream.range(FIRST_SEED, FIRST_SEED + WORKLOADS)
                                .mapToObj(maker)
                                .toList()));
        judge.accept("scheduled", seed -> RecurringDays.scheduled(seed, Duration.ofSeconds(90), true));
        judge.accept("weekdays", seed -> RecurringDays.scheduled(seed, Duration.ofSeconds(90), false));
        judge.accept("loose", seed -> RecurringDays.scheduled(seed, Duration.ofHours(1), true));
        judge.accept("unscheduled", RecurringDays::unscheduled);
        return given.isEmpty() ? ratios : ratios.set("given", compare("given", given));
    }

    private static ObjectNode compare(String name, List<Trace> traces) {
        ObjectNode ratios = Json.object();
        for (Profile profile : Profile.ALL) {
            List<Quality.Summary> results = Stream.of("cost", "balanced", "speed", "balanced, forecast: true")
                    .parallel()
                    .map(demand -> Contender.of(
                            demand,
                            PolicyReader.read("p", "{max: 198, demand: " + demand + "}")
                                    .orElseThrow()))
                    .map(contender -> Quality.Summary.of(traces.stream()
                            .map(trace -> Simulation.run(contender, trace, profile))
                            .toList()))
                    .toList();
            Quality.Summary ours = results.get(3);
            double ratio = Bench.round(ours.mean()
                    / Quality.onLine(
                            results.subList(0, 3), one -> 1 + one.waste(), Quality.Summary::mean, 1 + ours.waste()));
            Bench.row(
                    name,
                    profile.name(),
                    Bench.round((1 + ours.waste()) / (1 + results.get(1).waste())),
                    Bench.round(ours.mean() / results.get(1).mean()),
                    ratio);
            ratios.put(profile.name(), ratio);
        }
        return ratios;
    }
}
