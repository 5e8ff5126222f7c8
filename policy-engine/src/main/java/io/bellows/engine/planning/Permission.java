package io.bellows.engine.planning;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Action;
import io.bellows.engine.Cluster;
import io.bellows.engine.Intent;
import io.bellows.engine.Memory;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.pools.Orders;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.protection.Guards;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Holds a wish against what the cloud allows now. */
record Permission(Situation situation, Memory memory) {
    Draft of(Draft wish) {
        Orders orders = Orders.of(situation, memory);
        Intent intent = memory.resizes().intent();
        boolean holds = wish.action() == Action.HOLD;
        if (situation.cluster().nativeAutoscaler() != null) {
            return wish.instead(
                    Action.HOLD,
                    Reason.NATIVE_AUTOSCALER,
                    situation.cluster().nativeAutoscaler() + " scales this cluster; left to itself, Bellows would "
                            + (holds ? "hold" : "act") + ": " + wish.explanation());
        }
        if (holds && drainWaitsForNothing()) {
            return wish.instead(
                    Action.CANCEL_DRAIN,
                    Reason.DEMAND,
                    "the draining nodes hold nothing that a job needs, but the drain waits for applications that stay open,"
                            + " so it is cancelled to make way for a short one");
        }
        if (holds && orders.stuck()) {
            return wish.instead(
                    Action.HOLD, Reason.RESIZE_STUCK, "a resize is past its deadline: " + orders.progress());
        }
        if (!holds && wouldQueue(wish, orders)) {
            return wish.but(Reason.RESIZE_IN_PROGRESS, "a fleet takes one order at a time, and " + orders.progress());
        }
        if (holds || situation.cluster().state() == Cluster.State.RUNNING) {
            return wish;
        }
        // One busy node can hold a drain open for hours.
        // Demand then ends its own drain, to begin a larger one on the next pass.
        boolean deepens = wish.reason() == Reason.DEMAND
                && situation.cluster().canCancelDrain()
                && intent != null
                && intent.action() == Action.SCALE_IN;
        if ((wish.action() != Action.SCALE_OUT && !deepens) || situation.pools().noneMatch(Pool::draining)) {
            String why = requireNonNullElse(situation.cluster().detail(), "the cluster is updating");
            return wish.but(Reason.CLUSTER_UPDATING, why);
        }
        if (!situation.cluster().canCancelDrain()) {
            return wish.but(Reason.DRAIN_BLOCKS_GROWTH, orders.progress() + " and this cluster cannot cancel a drain");
        }
        String why = ", so the drain is cancelled"
                + (wish.action() == Action.SCALE_IN ? " to make way for a larger one" : "");
        return wish.instead(Action.CANCEL_DRAIN, wish.reason(), wish.explanation() + why);
    }

    /**
     * A fleet works through its resizes in turn. One that waits behind an open order would delay the way around a shortage,
     * and a shrink that waits behind a drain would begin when its nodes may no longer be empty.
     */
    private boolean wouldQueue(Draft wish, Orders orders) {
        Set<String> targets =
                wish.plan() == null ? Set.of() : wish.plan().targets().keySet();
        Predicate<Pool> open = pool -> pool.booting()
                ? pool.has(Pool.Trait.RESIZING) || !orders.overdue(pool)
                : pool.has(Pool.Trait.RESIZING) && pool.draining() && wish.action() == Action.SCALE_IN;
        List<String> busyFleets = situation
                .pools()
                .filter(pool -> pool.has(Pool.Trait.UNTIMED_DRAIN) && open.test(pool))
                .map(Pool::group)
                .toList();
        return wish.action() != Action.REROUTE
                && wish.reason() != Reason.ABOVE_MAXIMUM
                && situation.pools().anyMatch(pool -> targets.contains(pool.id()) && busyFleets.contains(pool.group()));
    }

    private boolean drainWaitsForNothing() {
        Intent drain = memory.resizes().intent();
        List<Pool> draining = situation.pools().filter(Pool::draining).toList();
        return situation.cluster().canCancelDrain()
                && situation.policy().demand() != null
                && situation.policy().gracefulDecommissionTimeout() == null
                && drain != null
                && drain.drainTimeout() != null
                && !drain.drainsBriefly()
                && !draining.isEmpty()
                && new Guards(situation, memory).onlySpentNodesLeave(draining, Map.of());
    }
}
