package io.bellows.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.assess.estimate.Assessment;
import io.bellows.assess.estimate.Estimator;
import io.bellows.assess.usage.LoadHistory;
import io.bellows.assess.usage.Prices;
import io.bellows.assess.usage.Usage;
import io.bellows.core.ClusterRef;
import io.bellows.core.cloud.Description;
import io.bellows.core.json.Json;
import io.bellows.engine.Pool;
import io.bellows.model.Job;
import io.bellows.model.Profile;
import io.bellows.policy.Market;
import io.bellows.policy.Metrics;
import io.bellows.policy.Role;
import io.bellows.policy.Shuffle;
import io.bellows.policy.read.PolicyReader;
import io.bellows.simulator.run.Contender;
import io.bellows.simulator.run.Result;
import io.bellows.simulator.run.Simulation;
import io.bellows.simulator.traces.SyntheticSpark;
import io.bellows.simulator.traces.Trace;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** Records the history of simulated Spark clusters, assesses it, and compares that with really running Bellows on them. */
final class AssessAccuracy {
    /** The guesses were set on other days than these. */
    private static final long FIRST_SEED = Long.getLong("bellows.seed", 1);

    private enum Kind {
        GROUPS,
        DATAPROC,
        FLEET,
        STEADY,
        GAPS
    }

    private record Setting(Trace trace, Kind kind, int scaler) {}

    /** {@code overstated} is by how many points of the bill the saving was put too high. */
    private record Case(String name, double paidError, double overstated, boolean inRange, double width) {}

    private AssessAccuracy() {}

    static JsonNode run(List<Trace> given) {
        List<Setting> settings = new ArrayList<>();
        long seed = FIRST_SEED;
        for (Kind kind : Kind.values()) {
            for (SyntheticSpark.Kind work : SyntheticSpark.Kind.values()) {
                for (int scaler = 0; scaler < 2; scaler++) {
                    settings.add(new Setting(SyntheticSpark.day(seed++, List.of(work)), kind, scaler));
                }
            }
        }
        given.stream()
                .filter(trace -> !trace.spark().isEmpty() && !Quality.lastsDays(trace))
                .forEach(trace ->
                        List.of(0, 1).forEach(scaler -> settings.add(new Setting(trace, Kind.GROUPS, scaler))));
        List<Case> cases = settings.parallelStream().map(AssessAccuracy::assess).toList();
        Bench.heading("History", "Error of the cost paid", "Saving overstated by", "In range", "Width");
        cases.forEach(one -> Bench.row(
                one.name(),
                Bench.round(one.paidError()),
                Bench.round(one.overstated()),
                one.inRange(),
                Bench.round(one.width())));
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
                .put("savingWithin15Points", share.applyAsDouble(one -> Math.abs(one.overstated()) <= 0.15))
                .put("overstated", share.applyAsDouble(one -> one.overstated() > 0))
                .put("rangeHoldsTheTruth", share.applyAsDouble(Case::inRange))
                .put(
                        "medianRange",
                        Bench.round(
                                Bench.percentile(cases.stream().map(Case::width).toList(), 0.5)));
    }

    private static Case assess(Setting setting) {
        Kind kind = setting.kind();
        Profile profile = kind == Kind.DATAPROC ? Profile.DATAPROC : Profile.EMR;
        Trace work = setting.trace();
        List<Job> stream = kind == Kind.STEADY ? List.of(new Job(0, 40, 86_400, 11_776, 4)) : List.of();
        Trace trace = new Trace(work.name(), stream, Optional.empty(), work.start(), work.spark(), Optional.empty());
        Contender scaler = Contender.baselines(profile, trace, 198).get(setting.scaler());
        LoadHistory readings = new LoadHistory();
        IntPredicate recorded = minute -> kind != Kind.GAPS || minute % 240 < 180;
        List<Pool> groups = Simulation.Setup.standard(profile).pools();
        Result paid = Simulation.run(scaler, trace, profile, new Simulation.Setup(groups, 0, (minute, model) -> {
            if (minute % profile.metricInterval().toMinutes() == 0 && recorded.test(minute)) {
                model.figures().forEach((name, value) -> {
                    if (LoadHistory.OF_EMR.contains(name) || (profile.rich() && name.equals(Metrics.MEMORY_PENDING))) {
                        readings.put(name, trace.start().plusSeconds(60L * minute), value);
                    }
                });
                // Dataproc also counts the nodes that boot and drain.
                if (profile.rich()) {
                    readings.put(LoadHistory.BILLED_NODES, trace.start().plusSeconds(60L * minute), model.nodes());
                }
            }
        }));
        List<Pool> pools = kind == Kind.FLEET
                ? List.of(groups.get(0), Pool.of("if-TASK/spot", Role.TASK, Market.SPOT, 0, 0))
                : groups;
        Description shape = Description.unknown(ClusterRef.parse("emr:j-1")).withPools(pools);
        Usage.Life life = new Usage.Life(
                "j-1",
                false,
                readings,
                Optional.of(shape.withCluster(shape.cluster().withDrainWaitsFor(profile.drainWaitsFor()))),
                List.of());
        Assessment assessed = Estimator.assess(
                new Usage(trace.name(), profile.cloud(), List.of(life), List.of()),
                new Estimator.Choices(1, Optional.empty(), Optional.empty(), Shuffle.LOCAL, Optional.empty()),
                new Prices("USD", Map.of(), List.of()));
        Result under = Simulation.run(
                Contender.of(
                        "policy", PolicyReader.read("policy", assessed.policy()).orElseThrow()),
                trace,
                profile,
                new Simulation.Setup(pools, paid.timeline().size(), (minute, model) -> {}));
        // With gaps, only the shares can be compared.
        double truth = under.nodeHours() / paid.nodeHours() * assessed.actual().nodeHours();
        return new Case(
                kind + ", " + scaler.name(),
                kind == Kind.GAPS ? 0 : assessed.actual().nodeHours() / paid.nodeHours() - 1,
                (truth - assessed.bellows().nodeHours()) / assessed.actual().nodeHours(),
                assessed.low().nodeHours() <= truth && truth <= assessed.high().nodeHours(),
                assessed.high().nodeHours() / assessed.low().nodeHours());
    }
}
