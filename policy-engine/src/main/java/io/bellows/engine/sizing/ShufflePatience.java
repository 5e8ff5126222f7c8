package io.bellows.engine.sizing;

import io.bellows.engine.Reason;
import io.bellows.engine.memory.Peak;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.readings.Load;
import io.bellows.policy.Text;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * Keeps {@code demand} from shrinking between two stages of a job, where only totals can be seen. Executors spread over
 * all the nodes, so while any job runs, the nodes that its busiest stage needed may all hold its shuffle data.
 */
record ShufflePatience(Situation situation, Load load) {
    /** How long the data of one stage is taken to be needed. */
    private static final Duration WINDOW = Duration.ofMinutes(45);

    /** Above this share of memory in use, some job is surely under way on nodes that a shrink would take. */
    private static final double QUIET = 0.25;

    private Duration window() {
        return Collections.max(List.of(WINDOW, situation.policy().keepShuffleFor()));
    }

    /** Notes the size that is wanted now. With no container anywhere no job is running, and all that went before is spent. */
    List<Peak> including(List<Peak> peaks, int wanted, int size) {
        boolean empty = load.running().memoryMb() == 0 && !load.backlogged();
        return empty
                ? List.of(new Peak(situation.now().getEpochSecond(), 0))
                : Peak.including(peaks, wanted, size, situation.now(), window());
    }

    /** The wish to shrink, cut to the largest size of late. */
    Proposal limit(Peak peak, int size, Proposal wish) {
        String lately = wish.explanation() + "; " + peak.size()
                + " were needed lately and may hold shuffle data, so they stay for " + Text.duration(window())
                + " or until no container runs";
        if (peak.size() >= size) {
            return Proposal.waiting(
                    size, Reason.NODES_IN_USE, lately, true, peak.at().plus(window()));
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
