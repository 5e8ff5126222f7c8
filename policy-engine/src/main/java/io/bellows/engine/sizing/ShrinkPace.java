package io.bellows.engine.sizing;

import static java.util.Objects.requireNonNull;

import io.bellows.engine.Cluster;
import io.bellows.engine.Reason;
import io.bellows.engine.memory.UnhelpfulGrowthDetector;
import io.bellows.engine.planning.DecisionContext;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.protection.Guards;
import io.bellows.engine.readings.Load;
import java.util.Optional;

/**
 * Decides how much of a surplus {@code demand} gives up now. Nodes are slow to get back, so it errs toward keeping them.
 *
 * @param informed whether Spark has told of all the work on the cluster
 */
record ShrinkPace(DecisionContext context, Load load, int size, boolean informed) {
    /** The idle node-minutes that are worth a shrink, and worth cancelling a drain in order to shrink further. */
    private static final double WORTH_A_SHRINK = 30;

    private static final double WORTH_A_CANCEL = 120;

    /** A step this small is never halved. */
    private static final int SMALL_STEP = 4;

    Proposal apply(Proposal wish) {
        String arithmetic = wish.explanation();

        if (load.backlogged() && !UnhelpfulGrowthDetector.provenIn(context.memory)) {
            return Proposal.of(
                    size,
                    context.booting() ? Reason.RESIZE_IN_PROGRESS : Reason.WORK_WAITING,
                    arithmetic + "; nothing is removed while containers wait");
        }
        if (informed
                && context.booting()
                && requireNonNull(context.snapshot.spark()).stream()
                        .anyMatch(application -> !application.stages().isEmpty())) {
            return Proposal.of(
                    size, Reason.RESIZE_IN_PROGRESS, arithmetic + "; the nodes on order are kept for the next stage");
        }
        Proposal patient = ShufflePatience.limit(context, load, size, wish);
        return patient.size() < size ? step(patient) : patient;
    }

    private Proposal step(Proposal wish) {
        int perNode = context.managedPools.get(0).perNode();
        boolean updating = context.cluster.state() == Cluster.State.UPDATING;
        // To shrink further during an update, its drain must be cancelled.
        // The next step then starts from all that still runs.
        int from = updating ? Math.max(size, new Plan(context).running()) : size;
        // A running application may only be between two stages. Where that is looked after, the step need not be
        // halved.
        boolean halves =
                load.running().memoryMb() > 0 && !Guards.dataAtRisk(context) && context.snapshot.spark() == null;
        int target =
                halves ? Math.max(wish.size(), from - Math.max(SMALL_STEP * perNode, (from + 1) / 2)) : wish.size();
        if (target >= size) {
            return Proposal.of(size, Reason.RESIZE_IN_PROGRESS, wish.explanation() + ", but " + context.progress());
        }
        double nodeMinutes = updating ? WORTH_A_CANCEL : informed ? 0 : WORTH_A_SHRINK;
        long patienceSeconds = (long) (60 * nodeMinutes * perNode / (size - (updating ? target : wish.size())));
        return Optional.ofNullable(context.memory.resizedAt)
                .flatMap(last -> context.pending(last.plusSeconds(patienceSeconds)))
                .map(worthIt -> Proposal.waiting(
                        size,
                        Reason.STEADY,
                        wish.explanation() + "; " + (size - wish.size()) + " too many is not yet worth a resize",
                        true,
                        worthIt))
                .orElseGet(() -> Proposal.of(
                        target,
                        wish.reason(),
                        wish.explanation()
                                + (target > wish.size() ? "; while work runs, one step removes at most half" : "")));
    }
}
