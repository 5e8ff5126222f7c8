package io.bellows.engine.sizing;

import io.bellows.engine.Reason;
import io.bellows.engine.memory.Peak;
import io.bellows.engine.planning.DecisionContext;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.engine.work.DataQuality;
import io.bellows.policy.Demand;
import io.bellows.policy.Text;
import java.time.Duration;
import java.util.Optional;

/** The policy's {@code demand} for Trino: enough workers to keep their CPU and memory at a target, and to let waiting queries start. */
public record TrinoProposer(Demand demand) implements SizeProposer {
    /** Queries come in bursts, and one reading shows only a moment, so a size is kept for this long after it was needed. */
    private static final Duration WINDOW = Duration.ofMinutes(5);

    @Override
    public Optional<Proposal> propose(DecisionContext context, int size) {
        TrinoLoad trino = context.snapshot.trino();
        if (trino == null) {
            return Optional.of(Proposal.of(
                    size, Reason.STALE_DATA, DataQuality.doubt(context).orElseThrow()));
        }
        double target = switch (demand) {
            case COST -> 0.85;
            case BALANCED -> 0.7;
            case SPEED -> 0.5;
        };
        double cpu = trino.workers().stream().mapToDouble(TrinoLoad.Worker::cpu).sum();
        double memory =
                trino.workers().stream().mapToDouble(TrinoLoad.Worker::memory).sum();
        // An idle JVM uses a little CPU, which must not keep a worker for ever.
        int busy =
                trino.runningQueries() == 0 ? 0 : (int) Math.max(1, Math.ceil(Math.max(cpu, memory) / target - 1e-9));
        int workers = Math.max(busy, trino.requiredWorkers());
        long fixed = trino.workers().stream()
                .filter(worker -> worker.state() == TrinoLoad.State.ACTIVE
                        && context.pools().noneMatch(pool -> pool.id().equals(worker.pool())))
                .count();
        int wanted =
                (int) Math.max(0, workers - fixed) * context.managedPools.get(0).perNode();
        String arithmetic = "Trino: " + trino.runningQueries() + " running queries use the CPU of " + Text.number(cpu)
                + " workers and the memory of " + Text.number(memory)
                + (trino.requiredWorkers() > 0 ? ", and a query waits for " + trino.requiredWorkers() : "") + "; at "
                + Math.round(100 * target) + "% use that takes " + workers + ", of which " + fixed + " are fixed";

        context.memory.trinoPeaks = Peak.including(context.memory.trinoPeaks, wanted, size, context.now, WINDOW);
        Peak peak = context.memory.trinoPeaks.get(0);
        int kept = Math.max(wanted, Math.min(size, peak.size()));
        if (kept == size) {
            return Optional.of(
                    wanted == size
                            ? Proposal.of(size, Reason.STEADY, arithmetic)
                            : Proposal.waiting(
                                    size,
                                    Reason.RECENT_PEAK,
                                    arithmetic + ", but " + size + " may have been needed in the last "
                                            + Text.duration(WINDOW),
                                    true,
                                    peak.at().plus(WINDOW)));
        }
        return Optional.of(Proposal.of(kept, Reason.DEMAND, arithmetic));
    }
}
