package io.bellows.engine.work;

import io.bellows.engine.metrics.Series;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.readings.Load;
import io.bellows.engine.readings.Resources;
import io.bellows.policy.Metrics;
import java.time.Instant;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Function;

/**
 * Reads the load from whichever series the cloud or YARN offers.
 *
 * @param node what stands in for a node whose vcores are not known
 */
record Loads(Situation situation, Resources node) {
    /** What to assume of a waiting container when nothing runs to compare it with. */
    private static final double TYPICAL_CONTAINER_MB = 3072;

    /** The loads since a time, oldest first, always including the newest; none if that one is stale. */
    List<Load> since(Instant time) {
        Series allocated = situation.series(Metrics.MEMORY_ALLOCATED);
        Instant newest = allocated.current().map(Series.Sample::time).orElse(null);
        if (newest == null) {
            return List.of();
        }
        return allocated.samples().stream()
                .filter(sample -> sample.time().isAfter(time) || sample.time().equals(newest))
                .map(this::read)
                .toList();
    }

    /** The newest load. Where an undated figure stands beside a dated one, the greater of the two. */
    Load current() {
        Series allocated = situation.series(Metrics.MEMORY_ALLOCATED);
        Load newest = read(allocated.current().orElseThrow());
        List<Series.Sample> samples = allocated.samples();
        if (newest.dated() || allocated.doubt().isPresent() || samples.size() < 2) {
            return newest;
        }
        Load dated = read(samples.get(samples.size() - 2));
        Resources running = newest.running().max(dated.running());
        Resources waiting = newest.waiting().max(dated.waiting());
        return new Load(newest.time(), false, running, waiting, newest.containers(), newest.totalMb());
    }

    private Load read(Series.Sample allocated) {
        Function<String, OptionalDouble> figure = name -> situation.series(name).at(allocated.time());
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
        double totalVcores = figure.apply(Metrics.VCORES_TOTAL).orElseGet(() -> likelyVcores(totalMb.orElse(0)));
        boolean vcoresCount = runningVcores <= totalVcores;
        Resources running = new Resources(runningMb, vcoresCount ? runningVcores : 0).max(Resources.NONE);
        Resources waiting = new Resources(waitingMb, vcoresCount ? waitingVcores : 0).max(Resources.NONE);
        return new Load(allocated.time(), allocated.dated(), running, waiting, containers, totalMb);
    }

    /** The cluster may have changed size since the sample, so the larger of then and now. */
    private double likelyVcores(double totalMb) {
        double now = situation
                .workers()
                .mapToDouble(pool -> pool.running() * (pool.nodeVcores() == null ? node.vcores() : pool.nodeVcores()))
                .sum();
        return Math.max(now, totalMb / node.memoryMb() * node.vcores());
    }
}
