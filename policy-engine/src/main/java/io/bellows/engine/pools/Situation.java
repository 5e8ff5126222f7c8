package io.bellows.engine.pools;

import io.bellows.engine.Cluster;
import io.bellows.engine.Pool;
import io.bellows.engine.Snapshot;
import io.bellows.engine.metrics.Figures;
import io.bellows.engine.metrics.NodeHealth;
import io.bellows.engine.metrics.Series;
import io.bellows.policy.Metric;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What every stage may read. It never changes.
 *
 * @param managedPools the pools that the policy resizes, most preferred first
 */
public record Situation(
        Policy policy,
        Snapshot snapshot,
        Figures figures,
        List<ManagedPool> managedPools,
        Timetable timetable,
        NodeHealth health) {
    /** {@code spotMarkets} are those of the fleets that have been seen with spot capacity. */
    public static Situation of(Policy policy, Snapshot snapshot, List<String> spotMarkets) {
        return new Situation(
                policy,
                snapshot,
                new Figures(policy, snapshot),
                ManagedPool.choose(policy, FleetMarkets.spotFirst(snapshot.pools(), spotMarkets)),
                Timetable.at(snapshot.time(), policy, snapshot.warm()),
                NodeHealth.of(snapshot));
    }

    public Instant now() {
        return snapshot.time();
    }

    public Cluster cluster() {
        return snapshot.cluster();
    }

    public Series series(Metric metric) {
        return figures.series(metric);
    }

    public Series series(String name) {
        return figures.series(name);
    }

    /** The time, if it is still to come. */
    public Optional<Instant> pending(@Nullable Instant time) {
        return Optional.ofNullable(time).filter(now()::isBefore);
    }

    /** The pools that the policy resizes. */
    public Stream<Pool> pools() {
        return managedPools.stream().map(ManagedPool::pool);
    }

    /** The workers that the policy does not resize. */
    public Stream<Pool> unmanaged() {
        return snapshot.pools().stream()
                .filter(pool -> pool.role() != Role.MASTER
                        && pools().noneMatch(managed -> managed.id().equals(pool.id())));
    }
}
