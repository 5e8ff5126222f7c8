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
final class EmrManagedFormat implements Format {
    private static final Outline OUTLINE = new Outline(
            ": ScalingStrategy UtilizationPerformanceIndex",
            "ComputeLimits: UnitType MinimumCapacityUnits MaximumCapacityUnits"
                    + " MaximumOnDemandCapacityUnits MaximumCoreCapacityUnits");

    @Override
    public String name() {
        return "EMR managed scaling policy";
    }

    @Override
    public Outline outline() {
        return OUTLINE;
    }

    @Override
    public boolean recognises(Node node) {
        return !node.has("ManagedScalingPolicy")
                && (node.has("ComputeLimits")
                        || (node.has("MaximumCapacityUnits") && !node.key().equals("ComputeLimits")));
    }

    @Override
    public Policy read(List<Node> found, Placeholders placeholders, Findings findings) {
        Values values = new Values(findings);
        Node root = found.get(0);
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
        Limits.Unit unit = values.choice(
                        values.required(limits.get("UnitType")),
                        Map.ofEntries(
                                Map.entry("Instances", Limits.Unit.NODES),
                                Map.entry("InstanceFleetUnits", Limits.Unit.NODES),
                                Map.entry("VCPU", Limits.Unit.VCPUS)))
                .orElse(Limits.Unit.NODES);

        List<PoolChoice> pools = new ArrayList<>(Policy.TASK_POOLS);
        core.ifPresent(cap -> pools.add(PoolChoice.of(Role.CORE, 0, cap, null)));
        Demand demand = demand(root, values);
        findings.differs("Managed scaling's algorithm is unpublished; 'demand: " + demand.code()
                + "' sizes the cluster within the same limits");
        findings.differs(
                core.isPresent()
                        ? "Task nodes are added first; core nodes only when the task pools can take no more"
                        : "Core nodes count toward the limits but are not resized");
        return Policy.plain(
                new Limits(min, max, unit, true, onDemand.orElse(null), null, null, null),
                pools,
                List.of(),
                demand,
                null,
                null);
    }

    private static Demand demand(Node root, Values values) {
        values.choice(root.get("ScalingStrategy"), Map.of("DEFAULT", false, "ADVANCED", true));
        return values.choice(
                        root.get("UtilizationPerformanceIndex"),
                        Map.ofEntries(
                                Map.entry("1", Demand.COST),
                                Map.entry("25", Demand.COST),
                                Map.entry("50", Demand.BALANCED),
                                Map.entry("75", Demand.SPEED),
                                Map.entry("100", Demand.SPEED)))
                .orElse(Demand.BALANCED);
    }
}
