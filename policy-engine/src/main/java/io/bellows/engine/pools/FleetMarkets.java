package io.bellows.engine.pools;

import io.bellows.engine.Pool;
import io.bellows.policy.Market;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A fleet that has spot capacity, or was seen with it, keeps growing on spot unless the policy orders its markets. */
public final class FleetMarkets {
    private FleetMarkets() {}

    /** The spot markets that have capacity now, or are among those seen with it before. */
    public static List<String> seenOnSpot(List<Pool> pools, List<String> before) {
        return pools.stream()
                .filter(pool -> usesSpot(pool, before))
                .map(Pool::id)
                .toList();
    }

    /** The pools, with the spot market of each such fleet before its on-demand one. */
    static List<Pool> spotFirst(List<Pool> pools, List<String> seenOnSpot) {
        List<Pool> ordered = new ArrayList<>(pools);
        for (Pool spot : pools) {
            if (usesSpot(spot, seenOnSpot)) {
                Pool first = ordered.stream()
                        .filter(pool -> sameFleet(pool, spot))
                        .findFirst()
                        .orElse(spot);
                Collections.swap(ordered, ordered.indexOf(first), ordered.indexOf(spot));
            }
        }
        return ordered;
    }

    private static boolean usesSpot(Pool pool, List<String> seenOnSpot) {
        return pool.market() == Market.SPOT
                && pool.id().contains("/")
                && (pool.requested() + pool.running() > 0 || seenOnSpot.contains(pool.id()));
    }

    /** Whether the two are markets of one fleet, or are the same pool. */
    public static boolean sameFleet(Pool one, Pool other) {
        return fleetOf(one).equals(fleetOf(other));
    }

    private static String fleetOf(Pool pool) {
        int slash = pool.id().indexOf('/');
        return slash < 0 ? pool.id() : pool.id().substring(0, slash);
    }
}
