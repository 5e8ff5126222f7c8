package io.bellows.engine.pools;

import io.bellows.engine.Pool;
import io.bellows.engine.planning.DecisionContext;
import io.bellows.engine.planning.WorkingMemory;
import io.bellows.policy.Market;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A fleet that has spot capacity, or was seen with it, keeps growing on spot unless the policy orders its markets. */
public final class FleetMarkets {
    private FleetMarkets() {}

    public static void observe(DecisionContext context) {
        context.memory.spotMarkets = context.snapshot.pools().stream()
                .filter(pool -> usesSpot(pool, context.memory))
                .map(Pool::id)
                .toList();
    }

    /** The pools, with the spot market of each such fleet before its on-demand one. */
    public static List<Pool> spotFirst(List<Pool> pools, WorkingMemory memory) {
        List<Pool> ordered = new ArrayList<>(pools);
        for (Pool spot : pools) {
            if (usesSpot(spot, memory)) {
                Pool first = ordered.stream()
                        .filter(pool -> sameFleet(pool, spot))
                        .findFirst()
                        .orElse(spot);
                Collections.swap(ordered, ordered.indexOf(first), ordered.indexOf(spot));
            }
        }
        return ordered;
    }

    private static boolean usesSpot(Pool pool, WorkingMemory memory) {
        return pool.market() == Market.SPOT
                && pool.id().contains("/")
                && (pool.requested() + pool.running() > 0 || memory.spotMarkets.contains(pool.id()));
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
