package io.bellows.engine.internal.sizing;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.YarnNode;
import io.bellows.engine.internal.DecisionContext;
import io.bellows.engine.internal.guards.Guards;
import io.bellows.engine.internal.metrics.Resources;
import io.bellows.engine.internal.pools.Plan;
import io.bellows.policy.Metrics;
import io.bellows.policy.Role;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one unit of each pool offers to YARN: stated by the policy or the cloud, or else learnt. */
final class Capacity {
    private final DecisionContext context;
    private final Map<String, Resources> units = new HashMap<>();
    private final List<String> unknown = new ArrayList<>();
    private final Resources fixed;
    private final boolean vcoresKnown;

    Capacity(DecisionContext context) {
        this.context = context;
        context.managedPools.forEach(managed -> size(
                managed.pool(),
                managed.settings().nodeMemoryMb(),
                managed.settings().nodeVcores()));
        context.unmanaged().filter(pool -> pool.requested() > 0).forEach(pool -> {
            size(pool, null, null);
            // A fixed pool of unknown size is taken to offer nothing, which errs toward more capacity.
            unknown.remove(pool.id());
        });
        fixed = context.unmanaged()
                .map(pool -> unit(pool).times(pool.requested()))
                .reduce(Resources.NONE, Resources::plus);
        vcoresKnown = units.values().stream().allMatch(unit -> unit.vcores() > 0);
    }

    private void size(Pool pool, @Nullable Integer statedMb, @Nullable Integer statedVcores) {
        Integer memoryMb = statedMb != null ? statedMb : pool.nodeMemoryMb();
        Integer vcores = statedVcores != null ? statedVcores : pool.nodeVcores();
        Optional<Resources> unit = memoryMb != null
                ? Optional.of(new Resources(memoryMb, 0))
                : fromNodes(pool).or(() -> fromTotals(pool));
        unit.ifPresentOrElse(
                size -> units.put(pool.id(), vcores == null ? size : new Resources(size.memoryMb(), vcores)),
                () -> unknown.add(pool.id()));
    }

    /** From the ResourceManager's nodes of this pool, or of any pool of the same instance type. */
    private Optional<Resources> fromNodes(Pool pool) {
        Set<String> alike = context.snapshot.pools().stream()
                .filter(other -> other.equals(pool)
                        || (pool.instanceTypes().size() == 1
                                && pool.instanceTypes().equals(other.instanceTypes())
                                && pool.largestInstance() == other.largestInstance()))
                .map(Pool::id)
                .collect(Collectors.toSet());
        return requireNonNullElse(context.snapshot.nodes(), List.<YarnNode>of()).stream()
                .filter(node -> alike.contains(node.pool()) && !node.draining() && node.memoryMb() > 0)
                .map(node -> new Resources(node.memoryMb(), node.vcores()).times(1.0 / node.units()))
                .min(Comparator.comparingDouble(Resources::memoryMb));
    }

    /** From the cluster's totals, which tell only of a cluster whose workers are all alike. */
    private Optional<Resources> fromTotals(Pool pool) {
        Stream<Pool> workers = context.snapshot.pools().stream()
                .filter(other -> other.role() != Role.MASTER && (other.running() > 0 || other.equals(pool)));
        if (workers.flatMap(other -> other.instanceTypes().stream()).distinct().count() > 1) {
            return Optional.empty();
        }
        // Draining nodes count in the total but not as active, which only ever inflates the ratio.
        context.series(Metrics.ACTIVE_NODES).samples().stream()
                .filter(nodes -> nodes.value() > 0)
                .map(nodes -> new Resources(
                                context.series(Metrics.MEMORY_TOTAL)
                                        .at(nodes.time())
                                        .orElse(0),
                                context.series(Metrics.VCORES_TOTAL)
                                        .at(nodes.time())
                                        .orElse(0))
                        .times(1 / nodes.value()))
                .filter(node -> node.memoryMb() >= 1)
                .min(Comparator.comparingDouble(Resources::memoryMb))
                .filter(node -> context.memory.learntNode == null || context.memory.drainDeadline == null)
                .ifPresent(node -> context.memory.learntNode = node);
        return Optional.ofNullable(context.memory.learntNode).map(node -> node.times(1.0 / pool.largestInstance()));
    }

    /** A proposal to stay at this size, if the load or a node's size is not known. */
    Optional<Proposal> blind(int size) {
        if (context.series(Metrics.MEMORY_ALLOCATED).current().isEmpty()) {
            return Optional.of(Proposal.of(
                    size, Reason.STALE_DATA, Guards.doubtfulSeries(context).orElseThrow()));
        }
        String advice = "add nodeMemoryMb and nodeVcores to its entry under 'pools', or set readYarn";
        return unknown.isEmpty()
                ? Optional.empty()
                : Optional.of(Proposal.of(
                        size,
                        Reason.NODE_SIZE_UNKNOWN,
                        "the node size of " + String.join(", ", unknown) + " cannot be learnt; " + advice));
    }

    Resources unit(Pool pool) {
        return units.getOrDefault(pool.id(), Resources.NONE);
    }

    /** One instance of the most preferred pool: the "node" in which demand does its arithmetic. */
    Resources node() {
        return unit(context.managedPools.get(0).pool())
                .times(context.managedPools.get(0).pool().largestInstance());
    }

    /** What the pools that the policy does not resize offer. */
    Resources fixed() {
        return fixed;
    }

    /** What the cluster offers once the plan is carried out, nodes on order included. */
    private Resources of(Plan plan) {
        return context.managedPools.stream()
                .map(managed -> unit(managed.pool()).times(plan.units(managed)))
                .reduce(fixed, Resources::plus);
    }

    private boolean covers(Resources supply, Resources need) {
        return supply.memoryMb() + 1e-6 >= need.memoryMb() && (!vcoresKnown || supply.vcores() + 1e-6 >= need.vcores());
    }

    /**
     * The smallest total that covers the need, reached from the present sizes in the policy's order. It is one beyond a
     * bound that falls short.
     */
    int sizeFor(Resources need) {
        Plan plan = new Plan(context);
        if (!covers(of(plan), need)) {
            return plan.growWhile(managed -> true, () -> !covers(of(plan), need))
                            .isPresent()
                    ? plan.total() + 1
                    : plan.total();
        }
        plan.shrinkWhile(
                managed -> true,
                managed -> covers(of(plan).plus(unit(managed.pool()).times(-1)), need));
        return plan.total();
    }
}
