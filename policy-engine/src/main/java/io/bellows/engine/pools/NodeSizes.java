package io.bellows.engine.pools;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Pool;
import io.bellows.engine.memory.Experience;
import io.bellows.engine.metrics.InstanceTypes;
import io.bellows.engine.metrics.NodeHealth;
import io.bellows.engine.metrics.Series;
import io.bellows.engine.readings.Resources;
import io.bellows.policy.Metrics;
import io.bellows.policy.PoolChoice;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What one unit of each pool offers to YARN. The first of these that is known counts: what the policy states, what YARN
 * reports of the pool's nodes, what the cloud states, the cluster's totals, and an estimate from the instance type.
 */
public final class NodeSizes {
    /** A correction beyond this factor says that the totals are wrong, not the estimate. */
    private static final double LARGEST_CORRECTION = 3;

    private final Situation situation;
    private final boolean draining;
    private final List<Pool> workers;
    private final Map<String, Resources> units = new HashMap<>();
    private Experience learnt;

    public NodeSizes(Orders orders, Experience before) {
        situation = orders.situation();
        draining = orders.resizes().drainDeadline() != null;
        learnt = before;
        workers = situation.workers().toList();
        Map<String, Resources> estimates = new HashMap<>();
        for (Pool pool : workers) {
            memory(choiceOf(pool).map(PoolChoice::nodeMemoryMb))
                    .or(() -> fromNodes(pool))
                    .or(() -> memory(Optional.ofNullable(pool.nodeMemoryMb())))
                    .or(() -> fromTotals(pool))
                    .ifPresentOrElse(
                            unit -> units.put(pool.id(), unit),
                            () -> InstanceTypes.unitOf(pool).ifPresent(unit -> estimates.put(pool.id(), unit)));
        }
        if (!estimates.isEmpty()) {
            double factor = correction(estimates);
            estimates.forEach((id, unit) -> units.put(id, new Resources(factor * unit.memoryMb(), unit.vcores())));
        }
        for (Pool pool : workers) {
            choiceOf(pool)
                    .map(PoolChoice::nodeVcores)
                    .or(() -> Optional.ofNullable(pool.nodeVcores()))
                    .ifPresent(vcores ->
                            units.computeIfPresent(pool.id(), (id, unit) -> new Resources(unit.memoryMb(), vcores)));
        }
    }

    public Optional<Resources> of(String poolId) {
        return Optional.ofNullable(units.get(poolId));
    }

    /** The experience with what these figures have taught of the nodes. */
    public Experience learnt() {
        return learnt;
    }

    private Optional<PoolChoice> choiceOf(Pool pool) {
        return situation.managedPools().stream()
                .filter(managed -> managed.id().equals(pool.id()))
                .map(ManagedPool::settings)
                .findFirst();
    }

    private static Optional<Resources> memory(Optional<Integer> megabytes) {
        return megabytes.map(stated -> new Resources(stated, 0));
    }

    /** From the ResourceManager's nodes of this pool, or of any pool of the same instance type. */
    private Optional<Resources> fromNodes(Pool pool) {
        Set<String> alike = workers.stream()
                .filter(other -> other.equals(pool)
                        || (pool.instanceTypes().size() == 1
                                && pool.instanceTypes().equals(other.instanceTypes())
                                && pool.largestInstance() == other.largestInstance()))
                .map(Pool::id)
                .collect(Collectors.toSet());
        return situation
                .snapshot()
                .eachNode()
                .filter(node -> alike.contains(node.pool()) && !node.draining() && !node.sick() && node.memoryMb() > 0)
                .map(node -> new Resources(node.memoryMb(), node.vcores()).times(1.0 / node.units()))
                .min(Comparator.comparingDouble(Resources::memoryMb));
    }

    /** From the cluster's totals, which tell of one node only where the workers are all alike. */
    private Optional<Resources> fromTotals(Pool pool) {
        Stream<Pool> present = workers.stream().filter(other -> other.running() > 0 || other.equals(pool));
        if (present.flatMap(other -> other.instanceTypes().stream()).distinct().count() > 1) {
            return Optional.empty();
        }
        // Draining nodes count in the total but not as active, which only ever inflates the ratio.
        Series memory = situation.series(Metrics.MEMORY_TOTAL);
        Series vcores = situation.series(Metrics.VCORES_TOTAL);
        Function<Instant, Resources> total =
                time -> new Resources(memory.at(time).orElse(0), vcores.at(time).orElse(0));
        situation.series(Metrics.ACTIVE_NODES).samples().stream()
                .filter(nodes -> nodes.value() > 0)
                .map(nodes -> total.apply(nodes.time()).times(1 / nodes.value()))
                .filter(node -> node.memoryMb() >= 1)
                .min(Comparator.comparingDouble(Resources::memoryMb))
                .filter(node -> learnt.learntNode() == null || !draining)
                .ifPresent(node -> learnt = learnt.withLearntNode(node));
        return Optional.ofNullable(learnt.learntNode()).map(node -> node.times(1.0 / pool.largestInstance()));
    }

    /** What makes the estimates add up to YARN's total. It is learnt while that total is of exactly these nodes. */
    private double correction(Map<String, Resources> estimates) {
        ToDoubleFunction<Map<String, Resources>> totalMb = sizes -> workers.stream()
                .mapToDouble(pool -> pool.running()
                        * sizes.getOrDefault(pool.id(), Resources.NONE).memoryMb())
                .sum();
        double factor = (situation.series(Metrics.MEMORY_TOTAL).currentOrZero() - totalMb.applyAsDouble(units))
                / totalMb.applyAsDouble(estimates);
        boolean atRest = workers.stream().noneMatch(pool -> pool.booting() || pool.draining())
                && situation.series(Metrics.ACTIVE_NODES).currentOrZero()
                        == NodeHealth.workersInService(situation.snapshot());
        if (atRest && factor >= 1 / LARGEST_CORRECTION && factor <= LARGEST_CORRECTION) {
            learnt = learnt.withEstimateCorrection(factor);
        }
        return requireNonNullElse(learnt.estimateCorrection(), 1.0);
    }
}
