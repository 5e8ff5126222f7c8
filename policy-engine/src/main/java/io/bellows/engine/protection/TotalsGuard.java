package io.bellows.engine.protection;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Memory;
import io.bellows.engine.Pool;
import io.bellows.engine.memory.Peak;
import io.bellows.engine.memory.RecentUse;
import io.bellows.engine.metrics.Series;
import io.bellows.engine.pools.NodeSizes;
import io.bellows.engine.pools.Orders;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.pools.Situation;
import io.bellows.policy.Metrics;
import io.bellows.policy.Role;
import io.bellows.policy.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * Keeps nodes for their shuffle data where only totals can be seen. Executors spread over all the nodes, so while a job
 * runs, any node that its busiest stage used may hold data that a later stage reads.
 */
record TotalsGuard(Situation situation, Memory memory) {
    /** Above this share of memory in use, some job is surely under way on nodes that a shrink would take. */
    private static final double QUIET = 0.25;

    private Duration window() {
        return Collections.max(List.of(RecentUse.WINDOW, situation.policy().keepShuffleFor()));
    }

    private Series allocated() {
        return situation.series(Metrics.MEMORY_ALLOCATED);
    }

    /** What is known after this snapshot's points. */
    RecentUse observe() {
        RecentUse use = memory.use();
        List<Series.Sample> points = allocated().samples();
        if (points.isEmpty()) {
            return use;
        }
        Series.Sample first = points.get(0);
        if (use.sampledAt() == null || use.sampledAt().plus(window()).isBefore(first.time())) {
            // Nothing is known of the time before the first point, so the whole cluster may have been in use then.
            use = new RecentUse(
                    List.of(new Peak(first.time().getEpochSecond(), workers())), 0, null, first.time(), Instant.EPOCH);
        }
        for (Series.Sample point : points) {
            use = point.dated() && point.time().isAfter(requireNonNull(use.sampledAt())) ? after(use, point) : use;
        }
        return use;
    }

    private RecentUse after(RecentUse before, Series.Sample point) {
        Instant time = point.time();
        OptionalDouble containers =
                situation.series(Metrics.CONTAINERS_ALLOCATED).at(time);
        OptionalDouble running = situation.series(Metrics.APPS_RUNNING).at(time);
        Integer applications = running.isPresent() ? (int) running.getAsDouble() : null;
        // Each application has one master. A point without counts may hide tasks.
        int tasks = containers.isEmpty() ? workers() : (int) (containers.getAsDouble() - running.orElse(0));
        boolean waits = situation.series(Metrics.CONTAINERS_PENDING).at(time).orElse(0) > 0;
        Instant taskSeenAt = tasks > 0 || waits ? time : requireNonNullElse(before.taskSeenAt(), time);
        boolean betweenJobs = tasks <= 0
                && !waits
                && !time.isBefore(taskSeenAt.plus(situation.policy().keepShuffleFor()));
        if (betweenJobs || (point.value() == 0 && !waits)) {
            return new RecentUse(List.of(), 0, applications, taskSeenAt, time);
        }
        // Without a count of the applications, any of them may have ended.
        boolean oneEnded =
                applications != null && before.applications() != null && applications < before.applications();
        int touched = applications == null ? 0 : Math.max(oneEnded ? 0 : before.touched(), Math.min(tasks, workers()));
        return new RecentUse(
                Peak.including(before.peaks(), nodesOf(point.value()), 0, time, window()),
                touched,
                applications,
                taskSeenAt,
                time);
    }

    private int workers() {
        return situation.snapshot().pools().stream()
                .filter(pool -> pool.role() != Role.MASTER)
                .mapToInt(pool -> pool.running() / pool.largestInstance())
                .sum();
    }

    /** By the smallest node, which errs toward more. Where no size is known, any node may be in use. */
    private int nodesOf(double memoryMb) {
        NodeSizes sizes = new NodeSizes(Orders.of(situation, memory), memory.experience());
        return situation
                .pools()
                .flatMap(pool -> sizes.of(pool.id()).map(unit -> unit.memoryMb() * pool.largestInstance()).stream())
                .min(Comparator.naturalOrder())
                .map(nodeMb -> (int) Math.ceil(memoryMb / nodeMb - 1e-9))
                .orElse(workers());
    }

    /** The size that the pool must keep. The preferred pools are filled first, since they are shrunk last. */
    Optional<Plan.Least> least(Pool pool) {
        RecentUse use = memory.use();
        Optional<Peak> peak = use.peaks().stream()
                .filter(one -> situation.now().isBefore(one.at().plus(window())))
                .findFirst();
        double totalMb = situation.series(Metrics.MEMORY_TOTAL).currentOrZero();
        if (totalMb > 0
                && allocated().currentOrZero() > QUIET * totalMb
                && !use.peaks().isEmpty()) {
            String why =
                    "any node may hold shuffle data, so none goes until less than a quarter of the memory is in use";
            return keeping(pool, workers(), why, null);
        }
        int fixed = situation
                .unmanaged()
                .mapToInt(other -> other.running() / other.largestInstance())
                .sum();
        int lately = peak.map(Peak::size).orElse(0) - fixed;
        if (use.touched() > lately) {
            String why = use.touched() + " nodes may hold shuffle data of a job that still runs,"
                    + " so they stay until an application ends or no task runs";
            return keeping(pool, use.touched(), why, null);
        }
        String why = lately + " nodes were in use lately and may hold shuffle data, so they stay for "
                + Text.duration(window()) + " or until no task runs";
        return peak.flatMap(one -> keeping(pool, lately, why, one.at().plus(window())));
    }

    private Optional<Plan.Least> keeping(Pool pool, int nodes, String why, @Nullable Instant until) {
        int inEarlierPools = situation
                .pools()
                .takeWhile(other -> !other.equals(pool))
                .mapToInt(other -> other.inService() / other.largestInstance())
                .sum();
        int units = Math.min(pool.running(), (nodes - inEarlierPools) * pool.largestInstance());
        return Plan.Least.inUse(units, why, until);
    }
}
