package io.bellows.engine.pools;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.bellows.engine.Intent;
import io.bellows.engine.Memory;
import io.bellows.engine.Pool;
import io.bellows.engine.Resizes;
import io.bellows.engine.memory.FallbackState;
import io.bellows.engine.memory.Wait;
import io.bellows.policy.Role;
import java.util.HashMap;
import java.util.Map;

/**
 * What is on order or draining in the managed pools, and how low each may go.
 *
 * @param floors the highest floor that each pool has been seen to have
 */
public record Orders(Situation situation, Resizes resizes, Map<String, Integer> floors) {
    public static Orders of(Situation situation, Memory memory) {
        return new Orders(situation, memory.resizes(), memory.floors());
    }

    /** EMR does not report the replication factor that it chose, so the highest estimate stands until one is stated. */
    public Map<String, Integer> floorsSeen() {
        Map<String, Integer> seen = new HashMap<>(floors);
        situation.pools().forEach(pool -> {
            if (pool.floor() != null) {
                seen.merge(pool.id(), pool.floor(), (old, now) -> pool.floorIsStated() ? now : Math.max(old, now));
            }
        });
        return seen;
    }

    /** The size below which HDFS or the cloud would not let the pool go. */
    int floor(Pool pool) {
        int least = pool.role() == Role.CORE ? situation.cluster().coreFloor() : 0;
        return floors.getOrDefault(pool.id(), requireNonNullElse(pool.floor(), least));
    }

    /** The units that were ordered to move back to the pool, and are not yet capacity. */
    public int returning(Pool pool) {
        FallbackState fallback = resizes.fallbacks().get(pool.id());
        return fallback == null ? 0 : Math.min(fallback.returning(), pool.requested());
    }

    /** Whether the pool's order has had its time. */
    public boolean overdue(Pool pool) {
        Wait wait = resizes.waits().get(pool.id());
        Intent intent = resizes.intent();
        // A pool goes on reading as suspended for a moment after the call that retries it.
        boolean justRetried =
                intent != null && situation.now().isBefore(intent.at().plusSeconds(90));
        return wait != null
                && ((pool.has(Pool.Trait.SUSPENDED) && !justRetried)
                        || reportedShort(pool, wait)
                        || situation
                                .pending(wait.since(), situation.policy().orderTimeout())
                                .isEmpty());
    }

    /** The cloud goes on trying after it has reported a shortage, which is best where no other pool can stand in. */
    private boolean reportedShort(Pool pool, Wait wait) {
        return situation.managedPools().size() > 1
                && situation.snapshot().shortages().stream()
                        .anyMatch(shortage -> shortage.pool().equals(pool.id())
                                && shortage.largest() == null
                                && shortage.time().plusSeconds(60).isAfter(wait.began()));
    }

    /** Whether ordered nodes are on their way. A stuck order no longer blocks anything. */
    public boolean booting() {
        return situation
                .pools()
                .anyMatch(pool ->
                        pool.booting() && pool.running() < pool.requested() - returning(pool) && !overdue(pool));
    }

    public boolean draining() {
        return situation.pending(resizes.drainDeadline()).isPresent();
    }

    /** An unmet attempt to move back to a pool does not count, because the work has its nodes. */
    public boolean stuck() {
        return situation.cluster().broken()
                || situation
                        .pools()
                        .anyMatch(pool -> overdue(pool) && pool.running() < pool.requested() - returning(pool))
                || (resizes.drainDeadline() != null && !draining());
    }

    /** For example "ig-1 runs 4 of 10". */
    public String progress() {
        return situation
                .pools()
                .filter(pool -> pool.booting() || pool.draining())
                .map(pool -> pool.id()
                        + (pool.booting()
                                ? " runs " + pool.running() + " of "
                                : " is draining from " + pool.running() + " to ")
                        + pool.requested())
                .collect(joining(", "));
    }
}
