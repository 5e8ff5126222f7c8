package io.bellows.engine.pools;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Pool;
import io.bellows.engine.metrics.InstanceTypes;
import io.bellows.policy.Limits;
import io.bellows.policy.Policy;
import io.bellows.policy.PoolChoice;
import io.bellows.policy.Role;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pool that the policy manages.
 *
 * @param choice the index of the policy's entry that chose it
 * @param cost what one unit of the pool counts for in the policy's bounds
 */
public record ManagedPool(Pool pool, int choice, PoolChoice settings, int cost) {
    public String id() {
        return pool.id();
    }

    /** What one node counts for in the policy's sizes. */
    public int perNode() {
        return cost * pool.largestInstance();
    }
    /** The managed pools, in the policy's order of preference. */
    public static List<ManagedPool> choose(Policy policy, List<Pool> pools) {
        List<Pool> free = new ArrayList<>(pools.stream()
                .filter(pool -> pool.role() != Role.MASTER && !pool.has(Pool.Trait.FIXED))
                .toList());
        List<ManagedPool> managedPools = new ArrayList<>();
        // Names first, so that an entry falling back on its role cannot take a pool that a later entry names.
        for (boolean byName : List.of(true, false)) {
            for (int index = 0; index < policy.pools().size(); index++) {
                int choice = index;
                PoolChoice settings = policy.pools().get(index);
                if (managedPools.stream().noneMatch(managed -> managed.choice() == choice)) {
                    List<Pool> chosen = matching(settings, free, byName);
                    chosen.forEach(pool -> managedPools.add(
                            new ManagedPool(pool, choice, settings, cost(policy, pool, settings.nodeVcores()))));
                    free.removeAll(chosen);
                }
            }
        }
        managedPools.sort(Comparator.comparingInt(ManagedPool::choice));
        return managedPools;
    }

    private static List<Pool> matching(PoolChoice choice, List<Pool> free, boolean byName) {
        Stream<Pool> inMarket =
                free.stream().filter(pool -> choice.market() == null || choice.market() == pool.market());
        String name = choice.name();
        if (byName) {
            return inMarket.filter(pool -> name != null && (name.equals(pool.name()) || name.equals(pool.id())))
                    .toList();
        }
        if (name != null) {
            // The role stands in for one group, or for both markets of one fleet.
            List<Pool> ofRole =
                    inMarket.filter(pool -> pool.role() == choice.role()).toList();
            return ofRole.stream()
                    .filter(pool -> FleetMarkets.sameFleet(pool, ofRole.get(0)))
                    .toList();
        }
        return inMarket.filter(pool -> pool.role() == requireNonNullElse(choice.role(), Role.TASK))
                .toList();
    }

    /** Zero when the bounds count vCPUs and the pool's are not known. */
    static int cost(Policy policy, Pool pool, @Nullable Integer statedVcores) {
        return policy.limits().unit() == Limits.Unit.NODES
                ? 1
                : Stream.of(pool.vcpus(), statedVcores, pool.nodeVcores())
                        .filter(Objects::nonNull)
                        .findFirst()
                        .or(() -> InstanceTypes.unitOf(pool).map(unit -> (int) unit.vcores()))
                        .orElse(0);
    }
}
