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
 * @param unasked whether it is a market that neither the policy nor the fleet has asked to buy in
 * @param alternatives the groups that the entry could mean, if it was written for one and there are several
 */
public record ManagedPool(
        Pool pool, int choice, PoolChoice settings, int cost, boolean unasked, List<String> alternatives) {
    public String id() {
        return pool.id();
    }

    /** What one node counts for in the policy's sizes. */
    public int perNode() {
        return cost * pool.largestInstance();
    }
    /** The managed pools, in the policy's order of preference. */
    public static List<ManagedPool> choose(Policy policy, List<Pool> listed, List<String> usedMarkets) {
        List<Pool> pools = FleetMarkets.spotFirst(listed, usedMarkets);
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
                    List<Pool> fitting = byName ? named(settings, free) : ofRole(settings, free, pools);
                    List<String> groups =
                            fitting.stream().map(Pool::group).distinct().toList();
                    boolean forOne = !byName && (settings.single() || settings.name() != null);
                    // The role stands in for one group, or for both markets of one fleet.
                    List<Pool> chosen = fitting.stream()
                            .filter(pool -> !forOne || FleetMarkets.sameFleet(pool, fitting.get(0)))
                            .toList();
                    boolean allowsOnDemand = settings.market() != null
                            || policy.limits().maxOnDemand() != null
                            || (byName && fitting.size() == 1);
                    chosen.forEach(pool -> managedPools.add(new ManagedPool(
                            pool,
                            choice,
                            settings,
                            cost(policy, pool, settings.nodeVcores()),
                            !allowsOnDemand && FleetMarkets.neverBuysOnDemand(pool, pools, usedMarkets),
                            forOne && groups.size() > 1 ? groups : List.of())));
                    free.removeAll(chosen);
                }
            }
        }
        managedPools.sort(Comparator.comparingInt(ManagedPool::choice));
        return managedPools;
    }

    private static Stream<Pool> inMarket(PoolChoice choice, List<Pool> free) {
        return free.stream().filter(pool -> choice.market() == null || choice.market() == pool.market());
    }

    private static List<Pool> named(PoolChoice choice, List<Pool> free) {
        String name = choice.name();
        return inMarket(choice, free)
                .filter(pool -> name != null && (name.equals(pool.name()) || name.equals(pool.id())))
                .toList();
    }

    /** Accelerators are dear, and most work cannot use them. So such a pool fits a role only if no other has that role. */
    private static List<Pool> ofRole(PoolChoice choice, List<Pool> free, List<Pool> all) {
        Role role = choice.name() == null ? requireNonNullElse(choice.role(), Role.TASK) : choice.role();
        boolean anyPlain = all.stream().anyMatch(pool -> pool.role() == role && !InstanceTypes.hasAccelerators(pool));
        return inMarket(choice, free)
                .filter(pool -> pool.role() == role && !(anyPlain && InstanceTypes.hasAccelerators(pool)))
                .toList();
    }

    /** Zero when the bounds count vCPUs and the pool's are not known. */
    public static int cost(Policy policy, Pool pool, @Nullable Integer statedVcores) {
        return policy.limits().unit() == Limits.Unit.NODES
                ? 1
                : Stream.of(pool.vcpus(), statedVcores, pool.nodeVcores())
                        .filter(Objects::nonNull)
                        .findFirst()
                        .or(() -> InstanceTypes.unitOf(pool).map(unit -> (int) unit.vcores()))
                        .orElse(0);
    }
}
