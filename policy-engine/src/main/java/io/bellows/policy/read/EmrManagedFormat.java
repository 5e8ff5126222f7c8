package io.bellows.policy.read;

import io.bellows.policy.Demand;
import io.bellows.policy.Limits;
import io.bellows.policy.Policy;
import io.bellows.policy.PoolChoice;
import io.bellows.policy.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** EMR's {@code ManagedScalingPolicy}. Its algorithm is unpublished, so sizing by demand runs within its limits. */
record EmrManagedFormat(Findings findings, Values values) {
    private static final Outline OUTLINE = new Outline(
            ": ScalingStrategy UtilizationPerformanceIndex",
            "ComputeLimits: UnitType MinimumCapacityUnits MaximumCapacityUnits"
                    + " MaximumOnDemandCapacityUnits MaximumCoreCapacityUnits");

    private static final Map<String, Limits.Unit> UNITS =
            Map.of("Instances", Limits.Unit.NODES, "InstanceFleetUnits", Limits.Unit.NODES, "VCPU", Limits.Unit.VCPUS);
    private static final Map<String, Demand> INDEXES =
            Map.of("1", Demand.COST, "25", Demand.COST, "50", Demand.BALANCED, "75", Demand.SPEED, "100", Demand.SPEED);

    static final Format FORMAT = new Format(
            "EMR managed scaling policy",
            OUTLINE,
            EmrManagedFormat::recognises,
            (found, placeholders, findings) -> new EmrManagedFormat(findings, new Values(findings)).read(found.get(0)));

    private static boolean recognises(Node node) {
        return !node.has("ManagedScalingPolicy")
                && (node.has("ComputeLimits")
                        || (node.has("MaximumCapacityUnits") && !node.key().equals("ComputeLimits")));
    }

    private Policy read(Node root) {
        Node limits = values.required(root.get("ComputeLimits"));
        Node maximum = values.required(limits.get("MaximumCapacityUnits"));
        int max = values.size(maximum).orElse(Values.LARGEST_SIZE);
        Function<Node, Optional<Integer>> withinMax = node -> {
            Optional<Integer> value = values.size(node);
            value.ifPresent(units -> values.ordered(node, units, maximum, max));
            return value;
        };
        int min = withinMax
                .apply(values.required(limits.get("MinimumCapacityUnits")))
                .orElse(0);
        Optional<Integer> onDemand =
                withinMax.apply(limits.get("MaximumOnDemandCapacityUnits")).filter(cap -> cap < max);
        Optional<Integer> core = withinMax.apply(limits.get("MaximumCoreCapacityUnits"));
        Limits.Unit unit =
                values.choice(values.required(limits.get("UnitType")), UNITS).orElse(Limits.Unit.NODES);

        List<PoolChoice> pools = new ArrayList<>(Policy.TASK_POOLS);
        core.ifPresent(cap -> pools.add(PoolChoice.of(Role.CORE, 0, cap, null)));
        Demand demand = demand(root);
        findings.differs("Managed scaling's algorithm is unpublished; 'demand: " + demand.code()
                + "' sizes the cluster within the same limits");
        findings.differs(
                core.isPresent()
                        ? "Task nodes are added first; core nodes only when the task pools can take no more"
                        : "Core nodes count toward the limits but are not resized");
        return Policy.plain(new Limits(min, max, unit, true, onDemand.orElse(null), null, null, null), pools)
                .withDemand(demand);
    }

    private Demand demand(Node root) {
        values.choice(root.get("ScalingStrategy"), Map.of("DEFAULT", false, "ADVANCED", true));
        return values.choice(root.get("UtilizationPerformanceIndex"), INDEXES).orElse(Demand.BALANCED);
    }
}
