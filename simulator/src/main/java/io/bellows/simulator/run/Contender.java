package io.bellows.simulator.run;

import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.policy.Demand;
import io.bellows.policy.Policy;
import io.bellows.policy.read.PolicyReader;
import io.bellows.simulator.traces.Trace;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A policy in a comparison.
 *
 * @param scaler what takes the place of Bellows, for a baseline that is no policy of its
 */
public record Contender(
        String name, Policy policy, boolean baseline, Optional<Function<ClusterModel, Baseline>> scaler) {
    public static Contender of(String name, Policy policy) {
        return new Contender(name, policy, false, Optional.empty());
    }
    /** The platform's own scaler, as far as it is published, and a fixed size. Every one drains for up to 24 hours. For Spark, Google advises a scale-up factor of 0.05. */
    public static List<Contender> baselines(Profile profile, Trace trace, int maxNodes) {
        int fixed = Math.max(0, Math.min(maxNodes, trace.busiestHourNodes(profile) - 2));
        List<Contender> usual = List.of(
                profile.cloud() == Cloud.EMR
                        ? emrRules(5, maxNodes)
                        : dataproc(trace.spark().isEmpty() ? 1.0 : 0.05, 1.0, maxNodes),
                baseline("fixed at " + (fixed + 2) + " nodes", "{min: " + fixed + ", max: " + fixed + "}"));
        return profile.cloud() == Cloud.EMR && !trace.spark().isEmpty()
                ? Stream.concat(usual.stream(), Stream.of(reactive(0.25, maxNodes)))
                        .toList()
                : usual;
    }

    /** It orders nodes for this share of the waiting executors. */
    public static Contender reactive(double share, int maxNodes) {
        return baseline("model of a fast reactive scaler, share " + share, "max: " + maxNodes)
                .by(model -> new ReactiveScaler(model, share, maxNodes));
    }

    public Contender by(Function<ClusterModel, Baseline> other) {
        return new Contender(name, policy, baseline, Optional.of(other));
    }

    public static Contender emrRules(int step, int maxNodes) {
        Contender rules = baseline("EMR rules, step " + step, """
                max: %2$s
                gracefulDecommissionTimeout: 24h
                rules:
                  - {name: busy, when: {metric: YARNMemoryAvailablePercentage, below: 15}, add: %1$s, cooldown: 0s}
                  - {name: backlog, when: {metric: ContainerPendingRatio, above: 0.75}, add: %1$s, cooldown: 0s}
                  - {name: idle, when: {metric: YARNMemoryAvailablePercentage, above: 75}, remove: %1$s, cooldown: 0s}
                """.formatted(step, maxNodes));
        return rules.by(model -> new NativeRules(rules.policy, Duration.ofMinutes(5), model));
    }

    public static Contender dataproc(double upFactor, double downFactor, int maxNodes) {
        return baseline(
                "Dataproc algorithm, " + upFactor + " / " + downFactor, """
                workerConfig: {maxInstances: 2}
                secondaryWorkerConfig: {maxInstances: %s}
                basicAlgorithm:
                  cooldownPeriod: 2m
                  yarnConfig: {scaleUpFactor: %s, scaleDownFactor: %s, gracefulDecommissionTimeout: 24h}
                """.formatted(maxNodes, upFactor, downFactor));
    }

    public static Contender demand(Demand demand, int maxNodes) {
        return of(
                "demand: " + demand.code(),
                PolicyReader.read("demand", "{max: " + maxNodes + ", demand: " + demand.code() + "}")
                        .orElseThrow());
    }

    private static Contender baseline(String name, String policy) {
        return new Contender(name, PolicyReader.read(name, policy).orElseThrow(), true, Optional.empty());
    }
}
