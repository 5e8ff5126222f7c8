package io.bellows.engine.planning;

import static java.util.stream.Collectors.joining;

import io.bellows.engine.Cluster;
import io.bellows.engine.Decision;
import io.bellows.engine.Pool;
import io.bellows.engine.Snapshot;
import io.bellows.engine.memory.FallbackState;
import io.bellows.engine.metrics.NodeHealth;
import io.bellows.engine.metrics.Series;
import io.bellows.engine.pools.FleetMarkets;
import io.bellows.engine.pools.ManagedPool;
import io.bellows.engine.pools.Timetable;
import io.bellows.engine.protection.Placement;
import io.bellows.policy.Condition;
import io.bellows.policy.Metric;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The inputs of one decision, the copy of the memory that its stages update, and the trail that they leave. */
public final class DecisionContext {
    public final Policy policy;
    public final Snapshot snapshot;
    public final Cluster cluster;
    public final Instant now;
    public final WorkingMemory memory;
    final TrinoDrain.@Nullable Draining trinoDrainBefore;
    public final List<ManagedPool> managedPools;
    public final Timetable timetable;
    public final NodeHealth health;
    final List<Decision.Step> steps = new ArrayList<>();
    /** The nodes that a stage has settled on removing, by pool. They take the place of any other choice. */
    public final Map<String, Decision.NodeChoice> named = new HashMap<>();

    public final Set<String> notes;

    private final List<Pool> pools;
    private final List<Pool> unmanaged;
    private final Map<String, Series> series = new HashMap<>();

    public DecisionContext(Policy policy, Snapshot snapshot, WorkingMemory memory) {
        this.policy = policy;
        this.snapshot = snapshot;
        this.cluster = snapshot.cluster();
        this.now = snapshot.time();
        this.memory = memory;
        this.trinoDrainBefore = memory.trinoDrain;
        this.managedPools = ManagedPool.choose(policy, FleetMarkets.spotFirst(snapshot.pools(), memory));
        this.pools = managedPools.stream().map(ManagedPool::pool).toList();
        this.unmanaged = snapshot.pools().stream()
                .filter(pool -> pool.role() != Role.MASTER && !pools.contains(pool))
                .toList();
        this.timetable = Timetable.at(now, policy, snapshot.warm());
        this.notes = new LinkedHashSet<>(snapshot.notes());
        this.health = NodeHealth.of(snapshot);
        health.finding().ifPresent(notes::add);
        Stream.ofNullable(snapshot.applications())
                .flatMap(List::stream)
                .filter(application -> application.steady() != null)
                .limit(3)
                .forEach(application ->
                        notes.add(application.id() + " is steady load, because " + application.steady()));
        Optional.ofNullable(snapshot.warm())
                .filter(warm -> now.isBefore(warm.until()))
                .ifPresent(warm -> notes.add("The cluster is kept warm at " + Math.min(warm.min(), timetable.max())
                        + " until " + warm.until() + warm.why()));
        for (Condition when : policy.conditions()) {
            if (when.missingIsZero()) {
                series(when.metric()).fillGapsWithZero(when);
            }
        }
    }

    public Series series(Metric metric) {
        return series.computeIfAbsent(metric.key(), unused -> new Series(snapshot, metric));
    }

    public Series series(String name) {
        return series.computeIfAbsent(name, unused -> new Series(snapshot, Metric.own(name)));
    }

    public void step(String stage, int before, int after, String detail) {
        steps.add(new Decision.Step(stage, before, after, detail));
    }

    /** The time, if it is still to come. */
    public Optional<Instant> pending(@Nullable Instant time) {
        return Optional.ofNullable(time).filter(now::isBefore);
    }

    /** The pools that the policy resizes. */
    public Stream<Pool> pools() {
        return pools.stream();
    }

    /** The workers that the policy does not resize. */
    public Stream<Pool> unmanaged() {
        return unmanaged.stream();
    }

    public Placement placement(Pool pool) {
        return new Placement(snapshot, pool, memory.keeps);
    }

    public int returning(Pool pool) {
        FallbackState fallback = memory.fallbacks.get(pool.id());
        return fallback == null ? 0 : Math.min(fallback.returning(), pool.requested());
    }

    /** Whether the pool's order has had its time. */
    public boolean overdue(Pool pool) {
        WorkingMemory.Wait wait = memory.waits.get(pool.id());
        // A pool goes on reading as suspended for a moment after the call that retries it.
        boolean justRetried =
                memory.intent != null && now.isBefore(memory.intent.at().plusSeconds(90));
        return wait != null
                && ((pool.has(Pool.Trait.SUSPENDED) && !justRetried)
                        || reportedShort(pool, wait)
                        || !now.isBefore(wait.since().plus(policy.orderTimeout())));
    }

    /** The cloud goes on trying after it has reported a shortage, which is best where no other pool can stand in. */
    private boolean reportedShort(Pool pool, WorkingMemory.Wait wait) {
        return pools.size() > 1
                && snapshot.shortages().stream()
                        .anyMatch(shortage -> shortage.pool().equals(pool.id())
                                && shortage.largest() == null
                                && shortage.time().plusSeconds(60).isAfter(wait.began()));
    }

    /** Whether ordered nodes are on their way. A stuck order no longer blocks anything. */
    public boolean booting() {
        return pools().anyMatch(pool ->
                pool.booting() && pool.running() < pool.requested() - returning(pool) && !overdue(pool));
    }

    public boolean draining() {
        return pending(memory.drainDeadline).isPresent();
    }

    public boolean stuck() {
        return cluster.broken() || pools().anyMatch(this::overdue) || (memory.drainDeadline != null && !draining());
    }

    /** For example "ig-1 runs 4 of 10". */
    public String progress() {
        return pools().filter(pool -> pool.booting() || pool.draining())
                .map(pool -> pool.id()
                        + (pool.booting()
                                ? " runs " + pool.running() + " of "
                                : " is draining from " + pool.running() + " to ")
                        + pool.requested())
                .collect(joining(", "));
    }
}
