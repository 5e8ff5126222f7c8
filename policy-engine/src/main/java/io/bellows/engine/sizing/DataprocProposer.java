package io.bellows.engine.sizing;

import io.bellows.engine.Memory;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.pools.ManagedPool;
import io.bellows.engine.pools.Orders;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.readings.Load;
import io.bellows.engine.readings.Resources;
import io.bellows.engine.work.Work;
import io.bellows.policy.DataprocAlgorithm;
import io.bellows.policy.Text;
import java.time.Instant;
import java.util.Optional;

/** Dataproc's autoscaling algorithm as Google documents it, on either cloud. */
record DataprocProposer(DataprocAlgorithm settings, Orders orders, Capacity capacity) {
    /** Keeps 20 × 0.05 from rounding up to 2. */
    private static final double EPSILON = 1e-9;

    Proposal propose(Memory memory, Work work, int size) {
        return capacity.blind(work, size).or(() -> waiting(size)).orElseGet(() -> resize(memory, work, size));
    }

    private Optional<Proposal> waiting(int size) {
        if (orders.booting()) {
            return Optional.of(Proposal.of(size, Reason.RESIZE_IN_PROGRESS, orders.progress()));
        }
        return orders.situation()
                .pending(orders.resizes().settledAt(), settings.cooldown())
                .filter(unused -> !orders.draining())
                .map(end -> Proposal.waiting(size, Reason.COOLDOWN, "the last update is cooling down", true, end));
    }

    private Proposal resize(Memory memory, Work work, int size) {
        Situation situation = orders.situation();
        Instant newest = work.total().orElseThrow().time();

        ManagedPool first = situation.managedPools().get(0);
        Resources worker = capacity.unit(first.pool());
        double mean = new Work(situation, memory, worker)
                .since(newest.minus(settings.cooldown())).stream()
                        .mapToDouble(load -> demand(load).in(worker))
                        .average()
                        .orElseThrow();
        int workers = situation.workers().mapToInt(Pool::requested).sum();
        int estimate = (int) Math.min(1e6, Math.ceil(mean - EPSILON));
        int change = change(settings, estimate, workers);
        String arithmetic = "demand averages " + Text.number(mean) + " workers against " + workers
                + ", and the factors make that a change of " + change;
        int draining = situation
                .pools()
                .filter(Pool::draining)
                .mapToInt(pool -> pool.running() - pool.requested())
                .sum();
        if (orders.draining() && change < draining) {
            return Proposal.of(size, Reason.RESIZE_IN_PROGRESS, arithmetic + ", but " + orders.progress());
        }
        return Proposal.of(
                Math.max(0, size + change * first.cost()),
                change == 0 ? Reason.STEADY : Reason.DATAPROC_ALGORITHM,
                arithmetic);
    }

    /** While anything waits, free memory counts as wanted too. */
    private static Resources demand(Load load) {
        return load.backlogged()
                ? load.running().max(new Resources(load.totalMb().orElse(0), 0)).plus(load.waiting())
                : load.running();
    }

    static int change(DataprocAlgorithm settings, int estimate, int workers) {
        int gap = estimate - workers;
        int change = gap > 0
                ? (int) Math.ceil(gap * settings.upFactor() - EPSILON)
                : (int) (gap * settings.downFactor() - EPSILON);
        double least = workers * (gap > 0 ? settings.upMinFraction() : settings.downMinFraction());
        return Math.abs(change) + EPSILON >= least ? change : 0;
    }
}
