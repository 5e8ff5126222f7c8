package io.bellows.engine.readings;

import io.bellows.engine.metrics.Series;
import io.bellows.engine.planning.DecisionContext;
import io.bellows.policy.Metric;
import io.bellows.policy.Metrics;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The work on a cluster at one moment, from whichever series its source offers.
 *
 * @param totalMb the memory of the nodes that had joined by then, if known
 */
public record Load(
        Instant time,
        Duration period,
        boolean dated,
        Resources running,
        Resources waiting,
        double containers,
        OptionalDouble totalMb) {
    public static final List<Metric> SERIES = Stream.of(
                    Metrics.MEMORY_ALLOCATED,
                    Metrics.MEMORY_RESERVED,
                    Metrics.MEMORY_PENDING,
                    Metrics.MEMORY_TOTAL,
                    Metrics.VCORES_ALLOCATED,
                    Metrics.VCORES_PENDING,
                    Metrics.VCORES_TOTAL,
                    Metrics.CONTAINERS_ALLOCATED,
                    Metrics.CONTAINERS_PENDING,
                    Metrics.ACTIVE_NODES)
            .map(Metric::own)
            .toList();

    /** What to assume of a waiting container when nothing runs to compare it with. */
    private static final double TYPICAL_CONTAINER_MB = 3072;

    /** The series without which the load is not known. */
    public static Stream<Metric> essentials(DecisionContext context) {
        boolean byMemory = !context.series(Metrics.MEMORY_PENDING).samples().isEmpty();
        return Stream.of(Metrics.MEMORY_ALLOCATED, byMemory ? Metrics.MEMORY_PENDING : Metrics.CONTAINERS_PENDING)
                .map(Metric::own);
    }

    /** The loads since a time, oldest first, always including the newest; none if that one is stale. */
    public static List<Load> since(DecisionContext context, Instant time, Resources node) {
        Series allocated = context.series(Metrics.MEMORY_ALLOCATED);
        return allocated
                .current()
                .map(newest -> allocated.samples().stream()
                        .filter(sample ->
                                sample.time().isAfter(time) || sample.time().equals(newest.time()))
                        .map(sample -> read(context, sample, node))
                        .toList())
                .orElse(List.of());
    }

    /** The newest load. Where an undated figure stands beside a dated one, the greater of the two. */
    public static Load current(DecisionContext context, Resources node) {
        Series allocated = context.series(Metrics.MEMORY_ALLOCATED);
        Load newest = read(context, allocated.current().orElseThrow(), node);
        List<Series.Sample> samples = allocated.samples();
        if (newest.dated() || allocated.doubt().isPresent() || samples.size() < 2) {
            return newest;
        }
        Load dated = read(context, samples.get(samples.size() - 2), node);
        return new Load(
                newest.time,
                newest.period,
                false,
                newest.running.max(dated.running),
                newest.waiting.max(dated.waiting),
                newest.containers,
                newest.totalMb);
    }

    private static Load read(DecisionContext context, Series.Sample allocated, Resources node) {
        Function<String, OptionalDouble> figure = name -> context.series(name).at(allocated.time());
        OptionalDouble totalMb = figure.apply(Metrics.MEMORY_TOTAL);
        double containers = figure.apply(Metrics.CONTAINERS_ALLOCATED).orElse(0);
        double pending = figure.apply(Metrics.CONTAINERS_PENDING).orElse(0);

        // CloudWatch has only counts. Waiting containers are taken to be like the running ones, with a vcore each.
        double containerMb = containers > 0 ? allocated.value() / containers : TYPICAL_CONTAINER_MB;
        double waitingMb = figure.apply(Metrics.MEMORY_PENDING).orElse(pending * containerMb);
        double waitingVcores = figure.apply(Metrics.VCORES_PENDING).orElse(pending);
        double runningMb =
                allocated.value() + figure.apply(Metrics.MEMORY_RESERVED).orElse(0);
        double runningVcores = figure.apply(Metrics.VCORES_ALLOCATED).orElse(containers);

        // YARN's default scheduler ignores vcores, and shows it by handing out more than there are.
        double totalVcores =
                figure.apply(Metrics.VCORES_TOTAL).orElseGet(() -> likelyVcores(context, totalMb.orElse(0), node));
        boolean vcoresCount = runningVcores <= totalVcores;
        return new Load(
                allocated.time(),
                allocated.period(),
                allocated.dated(),
                new Resources(runningMb, vcoresCount ? runningVcores : 0).max(Resources.NONE),
                new Resources(waitingMb, vcoresCount ? waitingVcores : 0).max(Resources.NONE),
                containers,
                totalMb);
    }

    /** The cluster may have changed size since the sample, so the larger of then and now. */
    private static double likelyVcores(DecisionContext context, double totalMb, Resources node) {
        double now = Stream.concat(context.pools(), context.unmanaged())
                .mapToDouble(pool -> pool.running() * (pool.nodeVcores() == null ? node.vcores() : pool.nodeVcores()))
                .sum();
        return Math.max(now, totalMb / node.memoryMb() * node.vcores());
    }

    public boolean backlogged() {
        return waiting.memoryMb() > 0;
    }
}
