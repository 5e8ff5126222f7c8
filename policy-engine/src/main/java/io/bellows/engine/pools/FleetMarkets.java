package io.bellows.engine.pools;

import io.bellows.engine.Pool;
import io.bellows.policy.Market;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Unless the policy says otherwise, a fleet grows in the markets that it has been seen to use, Spot first. */
public final class FleetMarkets {
    private FleetMarkets() {}

    /** The fleets' markets that have capacity now, or are among those seen with it before. */
    public static List<String> used(List<Pool> pools, List<String> before) {
        return pools.stream().filter(pool -> isUsed(pool, before)).map(Pool::id).toList();
    }

    private static boolean isUsed(Pool pool, List<String> before) {
        return pool.inFleet() && (pool.requested() + pool.running() > 0 || before.contains(pool.id()));
    }

    /** The pools, with each Spot market that is used before the On-Demand market of its fleet. */
    static List<Pool> spotFirst(List<Pool> pools, List<String> used) {
        List<Pool> ordered = new ArrayList<>(pools);
        for (Pool spot : pools) {
            if (spot.market() == Market.SPOT && isUsed(spot, used)) {
                Collections.swap(ordered, ordered.indexOf(firstOfFleet(spot, ordered)), ordered.indexOf(spot));
            }
        }
        return ordered;
    }

    /** Whether this is the On-Demand market of a fleet that was built for Spot alone. The pools are in order. */
    static boolean neverBuysOnDemand(Pool pool, List<Pool> ordered, List<String> used) {
        return pool.market() == Market.ON_DEMAND
                && !isUsed(pool, used)
                && firstOfFleet(pool, ordered).market() == Market.SPOT;
    }

    private static Pool firstOfFleet(Pool market, List<Pool> pools) {
        return pools.stream()
                .filter(pool -> sameFleet(pool, market))
                .findFirst()
                .orElse(market);
    }

    /** Whether the two are markets of one fleet, or are the same pool. */
    public static boolean sameFleet(Pool one, Pool other) {
        return one.group().equals(other.group());
    }
}
