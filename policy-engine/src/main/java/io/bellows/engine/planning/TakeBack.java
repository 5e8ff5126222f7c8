package io.bellows.engine.planning;

import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.pools.ManagedPool;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.protection.KeepWords;
import io.bellows.engine.readings.YarnNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Ends a drain when a job turns out to need one of the draining nodes. */
public final class TakeBack {
    /** Where the cloud chooses the nodes it may choose the same one again, so the next shrink waits this long. */
    private static final Duration REST = Duration.ofMinutes(15);

    private TakeBack() {}

    /** The whole drain is taken back, because neither cloud lets Bellows say which of its nodes return. */
    public static Optional<Draft> ifNeeded(DecisionContext context) {
        WorkingMemory memory = context.memory;
        boolean someoneElses = memory.outsideChangeAt != null
                && (memory.resizedAt == null || memory.resizedAt.isBefore(memory.outsideChangeAt));
        if (someoneElses || !(context.cluster.canCancelDrain() || context.cluster.canOverrideResize())) {
            return Optional.empty();
        }
        Duration timeout = memory.intent == null ? null : memory.intent.drainTimeout();
        boolean cutShort = timeout != null && timeout.compareTo(OutcomeBuilder.SHORT_DRAIN) <= 0;
        Plan plan = new Plan(context);
        List<YarnNode> needed = new ArrayList<>();
        for (ManagedPool managed : context.managedPools) {
            Pool pool = managed.pool();
            // A fleet takes a new target only after its drain has ended.
            List<YarnNode> own = pool.draining() && !pool.has(Pool.Trait.UNTIMED_DRAIN)
                    ? context.placement(pool).neededThoughDraining(cutShort)
                    : List.of();
            if (!own.isEmpty() && !plan.takeBack(managed)) {
                context.notes.add("The maximum leaves no room to take back the drain of " + pool.id() + ", in which "
                        + KeepWords.of(own, memory.keeps));
                return Optional.empty();
            }
            needed.addAll(own);
        }
        if (needed.isEmpty()) {
            return Optional.empty();
        }
        memory.takenBackAt = context.now;
        String why = "the drain is taken back, because of the draining nodes " + KeepWords.of(needed, memory.keeps);
        context.step("take-back", plan.startingTotal(), plan.total(), why);
        return Optional.of(Draft.resize(Reason.DRAIN_TAKEN_BACK, why, plan));
    }

    /** Holds a pool whose drain was taken back lately, if the cloud would choose its nodes again. */
    public static Optional<Plan.Keep> resting(DecisionContext context, Pool pool) {
        return Optional.ofNullable(context.memory.takenBackAt)
                .filter(unused -> !pool.has(Pool.Trait.CHOOSES_NODES)
                        && !context.memory.keeps.in(pool).isEmpty())
                .flatMap(time -> context.pending(time.plus(REST)))
                .map(end -> new Plan.Keep(
                        pool.requested(),
                        new Plan.Obstacle(
                                Reason.NODES_IN_USE,
                                "the last drain of " + pool.id() + " had to be taken back, and "
                                        + KeepWords.owners(context.memory.keeps.in(pool)) + " still needs nodes there",
                                end)));
    }
}
