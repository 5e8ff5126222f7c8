package io.bellows.core.operator;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.ClusterRef;
import io.bellows.core.alerts.Audience;
import io.bellows.core.cloud.Description;
import io.bellows.core.json.Json;
import io.bellows.engine.Cloud;
import io.bellows.engine.Pool;
import io.bellows.engine.pools.ManagedPool;
import io.bellows.policy.Limits;
import io.bellows.policy.Market;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import io.bellows.policy.Source;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;

/** The command that gives a cluster to the cloud's own scaler, within the limits of its policy. */
final class HandBack {
    private static final int LONGEST_POLICY_ID = 50;

    private final Description cluster;
    private final Policy policy;
    private final List<ManagedPool> managed;

    private HandBack(Description cluster, Policy policy) {
        this.cluster = cluster;
        this.policy = policy;
        managed = ManagedPool.choose(policy, cluster.pools(), List.of());
    }

    /** Nothing where the cloud's scaler is attached already, or cannot see the cluster's work. */
    static Optional<String> command(Description cluster, Policy policy, String awsRegion) {
        if (cluster.cluster().nativeAutoscaler() != null
                || cluster.has(Source.TRINO)
                || !cluster.cluster().engines().isEmpty()) {
            return Optional.empty();
        }
        HandBack back = new HandBack(cluster, policy);
        return Optional.of(cluster.ref().cloud() == Cloud.EMR ? back.toEmr(awsRegion) : back.toDataproc());
    }

    private boolean resizes(Role role) {
        return managed.stream().anyMatch(one -> one.pool().role() == role);
    }

    /** The size of the workers that the policy leaves alone, in the policy's unit. */
    private int fixed(Predicate<Pool> which) {
        return cluster.pools().stream()
                .filter(pool -> pool.role() != Role.MASTER
                        && managed.stream().noneMatch(one -> one.id().equals(pool.id())))
                .filter(which)
                .mapToInt(pool -> pool.requested() * ManagedPool.cost(policy, pool, null))
                .sum();
    }

    /** EMR's limits count every core and task node. */
    private String toEmr(String region) {
        Limits limits = policy.limits();
        Predicate<Pool> uncounted = pool -> pool.role() != Role.CORE || !limits.countCore();
        int core = fixed(pool -> pool.role() == Role.CORE);
        int max = limits.max() + fixed(uncounted);
        String unit = limits.unit() == Limits.Unit.VCPUS
                ? "VCPU"
                : cluster.pools().stream().anyMatch(Pool::inFleet) ? "InstanceFleetUnits" : "Instances";
        boolean buysOnDemand =
                managed.stream().anyMatch(one -> one.pool().market() == Market.ON_DEMAND && !one.unasked());
        int onDemand = requireNonNullElse(limits.maxOnDemand(), buysOnDemand ? max : 0)
                + fixed(uncounted.and(pool -> pool.market() == Market.ON_DEMAND));
        return "aws emr put-managed-scaling-policy --cluster-id "
                + cluster.ref().name() + (region.equals(Audience.NONE.region()) ? "" : " --region " + region)
                + " --managed-scaling-policy 'ComputeLimits={UnitType=" + unit + ",MinimumCapacityUnits="
                + Math.max(Math.max(1, core), limits.min() + fixed(uncounted)) + ",MaximumCapacityUnits=" + max
                + ",MaximumOnDemandCapacityUnits=" + Math.min(max, onDemand)
                + (resizes(Role.CORE) ? "" : ",MaximumCoreCapacityUnits=" + core) + "}'";
    }

    private String toDataproc() {
        ObjectNode document = Json.object();
        // Dataproc's limits are for each group. Where secondary workers are resized, the primary ones stay as they are.
        Role sized = resizes(Role.TASK) ? Role.TASK : Role.CORE;
        int cost = managed.stream()
                .filter(one -> one.pool().role() == sized)
                .mapToInt(one -> Math.max(1, one.cost()))
                .findFirst()
                .orElse(1);
        int counted = sized == Role.TASK && (policy.limits().countCore() || resizes(Role.CORE)) ? size(Role.CORE) : 0;
        for (Role role : List.of(Role.CORE, Role.TASK)) {
            int least = role == Role.CORE ? 2 : 0;
            IntUnaryOperator bound = limit -> role == sized ? Math.max(least, limit / cost - counted) : size(role);
            document.putObject(role == Role.CORE ? "workerConfig" : "secondaryWorkerConfig")
                    .put("minInstances", bound.applyAsInt(policy.limits().min()))
                    .put("maxInstances", bound.applyAsInt(policy.limits().max()));
        }
        Duration drain = cluster.pools().stream().anyMatch(Pool::hasNoDrain)
                ? Duration.ZERO
                : requireNonNullElse(policy.gracefulDecommissionTimeout(), Policy.LONGEST_DRAIN);
        document.putObject("basicAlgorithm")
                .putObject("yarnConfig")
                .put("scaleUpFactor", 1.0)
                .put("scaleDownFactor", 1.0)
                .put("gracefulDecommissionTimeout", drain.toSeconds() + "s");
        ClusterRef ref = cluster.ref();
        String id = ref.name().substring(0, Math.min(ref.name().length(), LONGEST_POLICY_ID - 10)) + "-hand-back";
        String where = " --project " + ref.project() + " --region " + ref.region();
        return "echo '" + Json.write(document) + "' | gcloud dataproc autoscaling-policies import " + id + where
                + " --quiet && gcloud dataproc clusters update " + ref.name() + where + " --autoscaling-policy " + id;
    }

    private int size(Role role) {
        return cluster.pools().stream()
                .filter(pool -> pool.role() == role)
                .mapToInt(Pool::requested)
                .sum();
    }
}
