package io.bellows.engine.sizing;

import io.bellows.engine.Reason;
import io.bellows.engine.memory.Peak;
import io.bellows.engine.planning.DecisionContext;
import io.bellows.engine.protection.Guards;
import io.bellows.engine.readings.Load;
import io.bellows.policy.Text;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * Keeps {@code demand} from shrinking between two stages of a job, where only totals can be seen. Executors spread over
 * all the nodes, so while any job runs, the nodes that its busiest stage needed may all hold its shuffle data.
 */
public final class ShufflePatience {
    /** How long the data of one stage is taken to be needed. */
    private static final Duration WINDOW = Duration.ofMinutes(45);

    /** Above this share of memory in use, some job is surely under way on nodes that a shrink would take. */
    private static final double QUIET = 0.25;

    private ShufflePatience() {}

    private static Duration window(DecisionContext context) {
        return Collections.max(List.of(WINDOW, context.policy.keepShuffleFor()));
    }

    /** Notes the size that is wanted now. With no container anywhere no job is running, and all that went before is spent. */
    static void observe(DecisionContext context, Load load, int wanted, int size) {
        if (!Guards.dataAtRisk(context)) {
            return;
        }
        boolean empty = load.running().memoryMb() == 0 && !load.backlogged();
        context.memory.peaks = empty
                ? List.of(new Peak(context.now.getEpochSecond(), 0))
                : Peak.including(context.memory.peaks, wanted, size, context.now, window(context));
    }

    /** The wish to shrink, cut to the largest size of late. With YARN's list of nodes, each is judged by itself instead. */
    static Proposal limit(DecisionContext context, Load load, int size, Proposal wish) {
        if (!Guards.dataAtRisk(context) || context.snapshot.nodes() != null) {
            return wish;
        }
        Peak peak = context.memory.peaks.get(0);
        String lately = wish.explanation() + "; " + peak.size()
                + " were needed lately and may hold shuffle data, so they stay for " + Text.duration(window(context))
                + " or until no container runs";
        if (peak.size() >= size) {
            return Proposal.waiting(
                    size, Reason.NODES_IN_USE, lately, true, peak.at().plus(window(context)));
        }
        if (load.running().memoryMb() > QUIET * load.totalMb().orElse(0)) {
            return Proposal.of(
                    size,
                    Reason.NODES_IN_USE,
                    wish.explanation()
                            + "; any node may hold shuffle data, so none goes until less than a quarter of the memory is in use");
        }
        return peak.size() > wish.size() ? Proposal.of(peak.size(), wish.reason(), lately) : wish;
    }
}
