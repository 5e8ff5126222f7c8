package io.bellows.policy.read;

import static java.util.Objects.requireNonNull;

import io.bellows.policy.DataprocAlgorithm;
import io.bellows.policy.Limits;
import io.bellows.policy.Policy;
import io.bellows.policy.PoolChoice;
import io.bellows.policy.Role;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Dataproc's {@code AutoscalingPolicy}. */
record DataprocFormat(Findings findings, Values values) {
    private static final Duration SHORTEST_COOLDOWN = Duration.ofMinutes(2);
    private static final Outline OUTLINE = new Outline(
            ": id name labels.* clusterType location project projectRef.* resourceID policyId",
            "workerConfig: minInstances maxInstances weight",
            "secondaryWorkerConfig: minInstances maxInstances weight",
            "basicAlgorithm: cooldownPeriod sparkStandaloneConfig.*",
            "basicAlgorithm.yarnConfig: gracefulDecommissionTimeout scaleUpFactor"
                    + " scaleDownFactor scaleUpMinWorkerFraction scaleDownMinWorkerFraction");

    static final Format FORMAT = new Format(
            "Dataproc autoscaling policy",
            OUTLINE,
            DataprocFormat::recognises,
            (found, placeholders, findings) -> new DataprocFormat(findings, new Values(findings)).read(found.get(0)));

    private static boolean recognises(Node node) {
        return node.has("basicAlgorithm")
                || node.get("workerConfig").has("maxInstances")
                || node.get("secondaryWorkerConfig").has("maxInstances");
    }

    private Policy read(Node root) {
        Node basic = values.required(root.get("basicAlgorithm"));
        if (basic.has("sparkStandaloneConfig")) {
            findings.error(
                    basic.get("sparkStandaloneConfig"),
                    "unsupported-policy",
                    "Bellows scales YARN clusters, not Spark standalone",
                    "Keep Dataproc's own autoscaler for this cluster");
            findings.excuse(basic.get("yarnConfig"));
        }
        Node yarn = values.required(basic.get("yarnConfig"));
        // The API leaves out zeros, so a missing factor is 0.
        ToDoubleFunction<String> fraction =
                key -> values.fraction(yarn.get(key)).orElse(0.0);
        DataprocAlgorithm algorithm = findings.from(
                yarn,
                new DataprocAlgorithm(
                        values.duration(basic.get("cooldownPeriod"), SHORTEST_COOLDOWN, Duration.ofDays(1))
                                .orElse(SHORTEST_COOLDOWN),
                        fraction.applyAsDouble("scaleUpFactor"),
                        fraction.applyAsDouble("scaleDownFactor"),
                        fraction.applyAsDouble("scaleUpMinWorkerFraction"),
                        fraction.applyAsDouble("scaleDownMinWorkerFraction")));
        Duration drain = values.duration(yarn.get("gracefulDecommissionTimeout"), Duration.ZERO, Policy.LONGEST_DRAIN)
                .orElse(null);

        List<PoolChoice> pools = pools(root);
        findings.differs("A size outside the bounds is brought inside; Dataproc leaves it there");
        List<PoolChoice> chosen = pools.size() == 1
                ? List.of(PoolChoice.of(requireNonNull(pools.get(0).role()), 0, null, null))
                : pools;
        return Policy.plain(Limits.ofAll(pools), chosen)
                .withAlgorithm(algorithm)
                .withGracefulDecommissionTimeout(drain);
    }

    private List<PoolChoice> pools(Node root) {
        Node workers = root.get("workerConfig");
        Node secondaries = root.get("secondaryWorkerConfig");
        boolean zeroScale = values.choice(
                        root.get("clusterType"),
                        Map.of("STANDARD", false, "ZERO_SCALE", true, "CLUSTER_TYPE_UNSPECIFIED", false))
                .orElse(false);
        boolean weighted = workers.has("weight") || secondaries.has("weight");
        if (!zeroScale) {
            values.required(values.required(workers).get("maxInstances"));
        }
        PoolChoice primary = pool(workers, Role.CORE, 2, weighted);
        PoolChoice secondary = pool(secondaries, Role.TASK, 0, weighted);
        if (primary.min() >= requireNonNull(primary.max())) {
            if (!zeroScale) {
                findings.differs("Primary workers are fixed at " + primary.min()
                        + ", so Bellows leaves them alone and the bounds count secondary workers");
            }
            return List.of(secondary);
        }
        findings.warn(
                workers,
                "primary-range",
                "primary workers may range from " + primary.min() + " to " + primary.max()
                        + ", and removing one moves its HDFS blocks, which can hang or lose data",
                "Give minInstances and maxInstances one value, and scale secondary workers");
        return requireNonNull(secondary.max()) == 0 ? List.of(primary) : List.of(secondary, primary);
    }

    private PoolChoice pool(Node config, Role role, int least, boolean weighted) {
        int min = values.integer(config.get("minInstances"), least, Values.LARGEST_SIZE)
                .orElse(least);
        int max = values.size(config.get("maxInstances")).orElse(least);
        values.ordered(config.get("minInstances"), min, config.get("maxInstances"), max);
        int weight = values.size(config.get("weight")).orElse(weighted ? 0 : 1);
        return PoolChoice.of(role, min, max, weight == 0 ? null : weight);
    }
}
