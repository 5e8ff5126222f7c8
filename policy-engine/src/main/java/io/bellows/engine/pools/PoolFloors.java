package io.bellows.engine.pools;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Pool;
import io.bellows.engine.planning.DecisionContext;
import io.bellows.engine.planning.WorkingMemory;
import io.bellows.policy.Role;
import java.util.HashMap;
import java.util.Map;

/** The sizes below which HDFS or the cloud would not let a pool go. */
public final class PoolFloors {
    private PoolFloors() {}

    /** EMR does not report the replication factor that it chose, so the highest estimate stands until one is stated. */
    public static void observe(DecisionContext context) {
        Map<String, Integer> floors = new HashMap<>(context.memory.floors);
        context.pools()
                .filter(pool -> pool.floor() != null)
                .forEach(pool -> floors.merge(
                        pool.id(),
                        requireNonNull(pool.floor()),
                        (old, now) -> pool.floorIsStated() ? now : Math.max(old, now)));
        context.memory.floors = WorkingMemory.frozen(floors);
    }

    static int of(DecisionContext context, Pool pool) {
        int least = pool.role() == Role.CORE ? context.cluster.coreFloor() : 0;
        return context.memory.floors.getOrDefault(pool.id(), requireNonNullElse(pool.floor(), least));
    }
}
