package io.bellows.engine.sizing;

import io.bellows.engine.Cluster;
import io.bellows.engine.Reason;
import io.bellows.engine.memory.Experience;
import io.bellows.engine.pools.Orders;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.readings.Load;
import io.bellows.engine.work.Work;
import java.time.Duration;
import java.time.Instant;

/**
 * Decides how much of a surplus {@code demand} gives up now. Nodes are slow to get back, so it errs toward keeping them.
 *
 * @param dataAtRisk whether a shrink would lose shuffle data
 */
record ShrinkPace(Orders orders, Work work, Load load, int size, boolean dataAtRisk) {
    /** The idle node-minutes that are worth a shrink, and worth cancelling a drain in order to shrink further. */
    private static final double WORTH_A_SHRINK = 30;

    private static final double WORTH_A_CANCEL = 120;

    /** A step this small is never halved. */
    private static final int SMALL_STEP = 4;

    Proposal apply(Proposal wish, Experience learnt) {
        String arithmetic = wish.explanation();

        if (load.backlogged() && !learnt.growthDoesNotHelp()) {
            return Proposal.of(
                    size,
                    orders.booting() ? Reason.RESIZE_IN_PROGRESS : Reason.WORK_WAITING,
                    arithmetic + "; nothing is removed while containers wait");
        }
        if (orders.booting()
                && work.items().stream().anyMatch(item -> item.tasks().isPresent())) {
            return Proposal.of(
                    size, Reason.RESIZE_IN_PROGRESS, arithmetic + "; the nodes on order are kept for the next stage");
        }
        return step(wish);
    }

    private Proposal step(Proposal wish) {
        Situation situation = orders.situation();
        int perNode = situation.managedPools().get(0).perNode();
        boolean updating = situation.cluster().state() == Cluster.State.UPDATING;
        // To shrink further during an update, its drain must be cancelled.
        // The next step then starts from all that still runs.
        int from = updating ? Math.max(size, new Plan(orders).running()) : size;
        // A running application may only be between two stages. Where that is looked after, nothing is halved.
        boolean halves = load.running().memoryMb() > 0 && !dataAtRisk && !work.byTask();
        int target =
                halves ? Math.max(wish.size(), from - Math.max(SMALL_STEP * perNode, (from + 1) / 2)) : wish.size();
        if (target >= size) {
            return Proposal.of(size, Reason.RESIZE_IN_PROGRESS, wish.explanation() + ", but " + orders.progress());
        }
        double nodeMinutes = updating ? WORTH_A_CANCEL : work.explained() ? 0 : WORTH_A_SHRINK;
        long patienceSeconds = (long) (60 * nodeMinutes * perNode / (size - (updating ? target : wish.size())));
        Instant worthIt = situation
                .pending(orders.resizes().resizedAt(), Duration.ofSeconds(patienceSeconds))
                .orElse(null);
        if (worthIt != null) {
            String why = "; " + (size - wish.size()) + " too many is not yet worth a resize";
            return Proposal.waiting(size, Reason.STEADY, wish.explanation() + why, true, worthIt);
        }
        String halved = target > wish.size() ? "; while work runs, one step removes at most half" : "";
        return Proposal.of(target, wish.reason(), wish.explanation() + halved);
    }
}
