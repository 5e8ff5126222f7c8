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
    private static final long FIRST_SEED = 3001;

    private static final int WORKLOADS = 5;

    /** The three kinds of demand, and then what else a user can write to buy shorter waits than {@code speed} gives. */
    private static final List<String> WITHOUT = List.of(
            "cost", "balanced", "speed", "balanced, shuffle: remote", "speed, shuffle: remote", "speed, min: 5");

    private ForecastQuality() {}

    static ObjectNode compare(List<Trace> given) {
        Bench.heading(
                "Ten days of",
                "Platform",
                "Bill over balanced's",
                "Speed's bill over balanced's",
                "Mean delay over balanced's",
                "Delay at an equal bill",
                "On the line through the kinds of demand alone");
        ObjectNode ratios = Json.object();
        BiConsumer<String, LongFunction<Trace>> judge = (name, maker) -> ratios.set(
                name,
                compare(
                        name,
                        LongStream.range(FIRST_SEED, FIRST_SEED + WORKLOADS)
                                .mapToObj(maker)
                                .toList()));
        judge.accept("short", RecurringDays::onTheQuarterHour);
        judge.accept("pipelines", seed -> RecurringDays.scheduled(seed, Duration.ofSeconds(90), true));
        judge.accept("weekdays", seed -> RecurringDays.scheduled(seed, Duration.ofSeconds(90), false));
        judge.accept("loose", seed -> RecurringDays.scheduled(seed, Duration.ofHours(1), true));
        judge.accept("unscheduled", RecurringDays::unscheduled);
        return given.isEmpty() ? ratios : ratios.set("given", compare("given", given));
    }

    private static ObjectNode compare(String name, List<Trace> traces) {
        ObjectNode ratios = Json.object();
        for (Profile profile : Profile.ALL) {
            List<Quality.Summary> results = Stream.concat(Stream.of("balanced, forecast: true"), WITHOUT.stream())
                    .parallel()
                    .map(demand -> Contender.of(
                            demand,
                            PolicyReader.read("p", "{max: 198, demand: " + demand + "}")
                                    .orElseThrow()))
                    .map(contender -> Quality.Summary.of(traces.stream()
                            .map(trace -> Simulation.run(contender, trace, profile))
                            .toList()))
                    .toList();
            Quality.Summary ours = results.get(0);
            Quality.Summary balanced = results.get(2);
            double ratio = Bench.round(ours.mean() / shortestDelayFor(bill(ours), results.subList(1, results.size())));
            double onTheLine = Bench.round(ours.mean() / onLine(results.subList(1, 4), bill(ours)));
            Bench.row(
                    name,
                    profile.name(),
                    Bench.round(bill(ours) / bill(balanced)),
                    Bench.round(bill(results.get(3)) / bill(balanced)),
                    Bench.round(ours.mean() / balanced.mean()),
                    ratio,
                    onTheLine);
            ratios.putArray(profile.name()).add(ratio).add(onTheLine);
        }
        return ratios;
    }

    /** The best that lies between a cheaper and a dearer policy. A line that is extended past both promises what no policy gives. */
    private static double shortestDelayFor(double bill, List<Quality.Summary> others) {
        return others.stream()
                .filter(cheaper -> bill(cheaper) <= bill)
                .flatMap(cheaper ->
                        others.stream().filter(dearer -> bill(dearer) > bill).map(dearer -> List.of(cheaper, dearer)))
                .mapToDouble(pair -> onLine(pair, bill))
                .min()
                .orElseThrow();
    }

    private static double onLine(List<Quality.Summary> results, double bill) {
        return Quality.onLine(results, ForecastQuality::bill, Quality.Summary::mean, bill);
    }

    private static double bill(Quality.Summary result) {
        return 1 + result.waste();
    }
}
