package io.bellows.engine.work;

import io.bellows.engine.metrics.InstanceTypes;
import io.bellows.engine.metrics.NodeHealth;
import io.bellows.engine.metrics.Series;
import io.bellows.engine.planning.DecisionContext;
import io.bellows.engine.pools.ManagedPool;
import io.bellows.engine.readings.Load;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.policy.Condition;
import io.bellows.policy.Metric;
import io.bellows.policy.Metrics;
import io.bellows.policy.Text;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The one place that judges whether a snapshot's figures are good enough to shrink on. Growth never waits for it. */
public final class DataQuality {
    /** Any one of these says whether work waits. */
    public static final List<String> BACKLOG =
            List.of(Metrics.CONTAINERS_PENDING, Metrics.MEMORY_PENDING, Metrics.PENDING_RATIO);

    /** Figures that account for less than this share of what the cloud runs tell of only a part of the cluster. */
    private static final double LEAST_COVERAGE = 0.75;

    /** A size that was estimated from an instance type is believed only this far. */
    private static final double ESTIMATE_MARGIN = 0.6;

    private DataQuality() {}

    /** The first reason not to believe the figures, if there is one. */
    public static Optional<String> doubt(DecisionContext context) {
        return missing(context).or(() -> tooFewNodes(context)).or(() -> tooLittleMemory(context));
    }

    /** Figures that are only too old to show the newest nodes hold a shrink, but they are no sign of trouble. */
    public static boolean blind(DecisionContext context) {
        Instant measured = context.series(Metrics.MEMORY_TOTAL)
                .newestDated()
                .map(Series.Sample::time)
                .orElse(context.now);
        boolean catchingUp =
                context.booting() || (context.memory.grownAt != null && measured.isBefore(context.memory.grownAt));
        return (catchingUp ? missing(context) : doubt(context)).isPresent();
    }

    private static Optional<String> missing(DecisionContext context) {
        Stream<Metric> read = Stream.concat(
                context.policy.conditions().stream().map(Condition::metric),
                context.policy.sizesByLoad() && runsYarn(context) ? Load.essentials(context) : Stream.empty());
        return ofTrino(context)
                .or(() -> firstDoubtful(context, read))
                .or(() -> Optional.ofNullable(context.cluster.doubt()))
                .or(() -> backlogWentStale(context));
    }

    /** A Trino cluster may have no YARN at all. One whose YARN has ever been seen is taken to have it still. */
    public static boolean runsYarn(DecisionContext context) {
        return !context.policy.readTrino()
                || context.policy.readYarn()
                || context.memory.trend != null
                || !context.series(Metrics.MEMORY_ALLOCATED).samples().isEmpty();
    }

    private static Optional<String> ofTrino(DecisionContext context) {
        TrinoLoad trino = context.snapshot.trino();
        return !context.policy.readTrino()
                ? Optional.empty()
                : trino == null ? Optional.of("Trino could not be read") : trino.doubt();
    }

    private static Optional<String> firstDoubtful(DecisionContext context, Stream<Metric> metrics) {
        return metrics.flatMap(metric -> context.series(metric).doubt().map(why -> metric.key() + " " + why).stream())
                .findFirst();
    }

    /** A recording need not have the backlog, but one that had it and lost it cannot say that nothing waits. */
    private static Optional<String> backlogWentStale(DecisionContext context) {
        return BACKLOG.stream().anyMatch(name -> context.series(name).current().isPresent())
                ? Optional.empty()
                : firstDoubtful(
                        context,
                        BACKLOG.stream()
                                .filter(name -> !context.series(name).samples().isEmpty())
                                .map(Metric::own));
    }

    private static Optional<String> tooFewNodes(DecisionContext context) {
        int running = NodeHealth.workersInService(context.snapshot);
        double unhealthy = context.series(Metrics.UNHEALTHY_NODES).currentOrZero();
        return context.series(Metrics.ACTIVE_NODES)
                .current()
                .map(active -> active.value() + unhealthy)
                .filter(seen -> seen < LEAST_COVERAGE * running)
                .map(seen -> "YARN's figures cover " + Text.number(seen) + " of the " + running
                        + " nodes that the cloud runs");
    }

    /** With node labels, YARN counts every node, but only the memory of those that have no label. */
    private static Optional<String> tooLittleMemory(DecisionContext context) {
        double nodes = Math.max(1, NodeHealth.workersInService(context.snapshot));
        double healthyShare =
                Math.max(0, 1 - context.series(Metrics.UNHEALTHY_NODES).currentOrZero() / nodes);
        double expected = healthyShare
                * context.managedPools.stream()
                        .mapToDouble(managed -> NodeHealth.unitsInService(managed.pool()) * leastMemoryMb(managed))
                        .sum();
        return context.series(Metrics.MEMORY_TOTAL)
                .current()
                .filter(total -> total.value() < LEAST_COVERAGE * expected)
                .map(total -> "YARN's figures cover " + Text.number(total.value())
                        + " MB of memory, too little for the nodes that the cloud runs");
    }

    private static double leastMemoryMb(ManagedPool managed) {
        return Stream.of(managed.settings().nodeMemoryMb(), managed.pool().nodeMemoryMb())
                .filter(Objects::nonNull)
                .mapToDouble(Integer::doubleValue)
                .min()
                .orElseGet(() -> InstanceTypes.unitOf(managed.pool())
                        .map(unit -> ESTIMATE_MARGIN * unit.memoryMb())
                        .orElse(1.0));
    }
}
