package io.bellows.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.assess.estimate.Assessment;
import io.bellows.assess.usage.LoadHistory;
import io.bellows.assess.usage.Prices;
import io.bellows.assess.usage.Usage;
import io.bellows.core.json.Json;
import io.bellows.engine.Cloud;
import io.bellows.model.Profile;
import io.bellows.policy.Policy;
import io.bellows.policy.Shuffle;
import io.bellows.policy.read.PolicyReader;
import io.bellows.simulator.run.Contender;
import io.bellows.simulator.run.Result;
import io.bellows.simulator.run.Simulation;
import io.bellows.simulator.traces.Trace;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Records the history of simulated Spark clusters, assesses it, and compares that with really running Bellows on them. */
final class AssessAccuracy {
    private static final Policy POLICY =
            PolicyReader.read("policy", "{max: 198, demand: balanced}").orElseThrow();

    private record Case(
            String name,
            double paidError,
            double savingError,
            boolean inRange,
            double width,
            double estimate,
            boolean waitInRange) {}

    private AssessAccuracy() {}

    static JsonNode run(List<Trace> given) {
        List<Trace> traces = Stream.concat(
                        given.stream().filter(trace -> !trace.spark().isEmpty()), SparkQuality.generated(3).stream())
                .toList();
        List<Case> cases = traces.parallelStream()
                .flatMap(trace ->
                        Contender.baselines(Profile.EMR, trace, 198).stream().map(scaler -> assess(trace, scaler)))
                .toList();
        Bench.heading(
                "History",
                "Error of the cost paid",
                "Error of the saving",
                "Estimate over the truth",
                "In range",
                "Waiting in range");
        cases.forEach(one -> Bench.row(
                one.name(),
                Bench.round(one.paidError()),
                Bench.round(one.savingError()),
                Bench.round(one.estimate()),
                one.inRange(),
                one.waitInRange()));
        ToDoubleFunction<Predicate<Case>> share =
                test -> Bench.round((double) cases.stream().filter(test).count() / cases.size());
        return Json.object()
                .put("histories", cases.size())
                .put(
                        "worstPaidError",
                        Bench.round(cases.stream()
                                .mapToDouble(one -> Math.abs(one.paidError()))
                                .max()
                                .orElseThrow()))
                .put("savingWithin12Points", share.applyAsDouble(one -> Math.abs(one.savingError()) <= 0.12))
                .put("rangeHoldsTheTruth", share.applyAsDouble(Case::inRange))
                .put(
                        "meanEstimate",
                        Bench.round(cases.stream()
                                .mapToDouble(Case::estimate)
                                .average()
                                .orElseThrow()))
                .put("waitingRangeHoldsTheTruth", share.applyAsDouble(Case::waitInRange))
                .put(
                        "widestRange",
                        Bench.round(
                                cases.stream().mapToDouble(Case::width).max().orElseThrow()));
    }

    private static Case assess(Trace trace, Contender scaler) {
        LoadHistory readings = new LoadHistory();
        Simulation.Setup recording = new Simulation.Setup(
                Simulation.Setup.standard(Profile.EMR).pools(), 0, Optional.empty(), (minute, model) -> {
                    if (minute % 5 == 0) {
                        model.figures().entrySet().stream()
                                .filter(figure -> LoadHistory.OF_EMR.contains(figure.getKey()))
                                .forEach(figure -> readings.put(
                                        figure.getKey(), trace.start().plusSeconds(60L * minute), figure.getValue()));
                    }
                });
        double paid = Simulation.run(scaler, trace, Profile.EMR, recording).nodeHours();
        Usage usage = new Usage(
                trace.name(),
                Cloud.EMR,
                List.of(new Usage.Life("j-1", false, readings, Optional.empty(), List.of())),
                List.of());
        // Half of the cases use the suggested policy, which stays within the sizes seen.
        Optional<Policy> stated = Optional.of(POLICY).filter(unused -> trace.size() % 2 == 0);
        Assessment assessed = Assessment.of(
                usage,
                new Assessment.Choices(1, stated, Shuffle.LOCAL, Optional.empty()),
                new Prices("USD", Map.of(), List.of()));
        Result under = Simulation.run(
                Contender.of(
                        "policy", PolicyReader.read("policy", assessed.policy()).orElseThrow()),
                trace,
                Profile.EMR);
        double truth = under.nodeHours();
        return new Case(
                trace.name() + " under " + scaler.name(),
                assessed.actual().nodeHours() / paid - 1,
                truth / paid
                        - assessed.bellows().nodeHours() / assessed.actual().nodeHours(),
                assessed.low().nodeHours() <= truth && truth <= assessed.high().nodeHours(),
                assessed.high().nodeHours() / assessed.low().nodeHours(),
                assessed.bellows().nodeHours() / truth,
                assessed.waiting().then().leastSeconds() <= under.weightedDelaySeconds()
                        && under.weightedDelaySeconds()
                                <= assessed.waiting().then().mostSeconds());
    }
}
