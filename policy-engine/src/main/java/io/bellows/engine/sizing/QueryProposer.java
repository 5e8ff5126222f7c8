package io.bellows.engine.sizing;

import io.bellows.engine.Reason;
import io.bellows.engine.memory.Experience;
import io.bellows.engine.memory.Peak;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.work.Work;
import io.bellows.policy.Demand;
import io.bellows.policy.Text;
import java.time.Duration;
import java.util.List;

/** The policy's {@code demand} for Trino: enough workers to keep their CPU and memory at a target, and to let waiting queries start. */
record QueryProposer(Situation situation, Demand demand, Work work) {
    /** Queries come in bursts, and one reading shows only a moment, so a size is kept for this long after it was needed. */
    private static final Duration WINDOW = Duration.ofMinutes(5);

    Proposers propose(int size, Experience before) {
        if (work.queries().isEmpty()) {
            return Proposers.of(
                    Proposal.of(size, Reason.STALE_DATA, work.doubt().orElseThrow()), before);
        }
        Work.Queries queries = work.queries().get();
        double target = switch (demand) {
            case COST -> 0.85;
            case BALANCED -> 0.7;
            case SPEED -> 0.5;
        };

        // An idle JVM uses a little CPU, which must not keep a worker for ever.
        int busy = queries.running() == 0
                ? 0
                : (int) Math.max(1, Math.ceil(Math.max(queries.cpu(), queries.memory()) / target - 1e-9));
        int workers = Math.max(busy, queries.requiredWorkers());
        long fixed = queries.fixedWorkers();
        int dead = workers > fixed ? queries.deadWorkers() : 0;
        int wanted = (int) Math.max(0, workers - fixed + dead)
                * situation.managedPools().get(0).perNode();
        String arithmetic = "Trino: " + queries.running() + " running queries use the CPU of "
                + Text.number(queries.cpu())
                + " workers and the memory of " + Text.number(queries.memory())
                + (queries.requiredWorkers() > 0 ? ", and a query waits for " + queries.requiredWorkers() : "")
                + "; at "
                + Math.round(100 * target) + "% use that takes " + workers + ", of which " + fixed + " are fixed"
                + (dead > 0 ? ", and " + dead + " more in place of machines on which Trino has stopped" : "");

        List<Peak> peaks = Peak.including(before.trinoPeaks(), wanted, size, situation.now(), WINDOW);
        return Proposers.of(
                keepingThePeak(peaks.get(0), wanted, size, arithmetic).needing(wanted),
                before.withTrinoPeaks(peaks)
                        .needing(situation.policy(), situation.now(), (int) Math.max(0, workers - fixed)));
    }

    private static Proposal keepingThePeak(Peak peak, int wanted, int size, String arithmetic) {
        int kept = Math.max(wanted, Math.min(size, peak.size()));
        if (kept != size) {
            return Proposal.of(kept, Reason.DEMAND, arithmetic);
        }
        String why = arithmetic + ", but " + size + " may have been needed in the last " + Text.duration(WINDOW);
        return wanted == size
                ? Proposal.of(size, Reason.STEADY, arithmetic)
                : Proposal.waiting(
                        size, Reason.RECENT_PEAK, why, true, peak.at().plus(WINDOW));
    }
}
