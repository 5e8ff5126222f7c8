package io.bellows.engine.planning;

import io.bellows.engine.Decision;
import io.bellows.engine.Memory;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.Resizes;
import io.bellows.engine.memory.Keeps;
import io.bellows.engine.pools.ManagedPool;
import io.bellows.engine.pools.Orders;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.protection.Guards;
import io.bellows.engine.protection.KeepWords;
import io.bellows.engine.readings.YarnNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Ends a drain when a job turns out to need one of the draining nodes. */
final class TakeBack {

    private TakeBack() {}

    /** The whole drain is taken back, because neither cloud lets Bellows say which of its nodes return. */
    static Staged ifNeeded(Situation situation, Memory memory) {
        Resizes resizes = memory.resizes();
        Keeps keeps = memory.protection().keeps();
        Orders orders = Orders.of(situation, memory);
        boolean someoneElses = resizes.outsideChangeAt() != null
                && (resizes.resizedAt() == null || resizes.resizedAt().isBefore(resizes.outsideChangeAt()));
        if (someoneElses
                || !(situation.cluster().canCancelDrain() || situation.cluster().canOverrideResize())) {
            return Staged.of(Optional.empty(), memory);
        }
        Duration timeout = resizes.intent() == null ? null : resizes.intent().drainTimeout();
        boolean cutShort = timeout != null && timeout.compareTo(OutcomeBuilder.SHORT_DRAIN) <= 0;
        Plan plan = new Plan(orders);
        List<YarnNode> needed = new ArrayList<>();
        for (ManagedPool managed : situation.managedPools()) {
            Pool pool = managed.pool();
            // A fleet takes a new target only after its drain has ended.
            List<YarnNode> own = pool.draining() && !pool.has(Pool.Trait.UNTIMED_DRAIN)
                    ? new Guards(situation, memory).placement(pool).neededThoughDraining(cutShort)
                    : List.of();
            if (!own.isEmpty() && !plan.takeBack(managed)) {
                return new Staged(
                        Optional.empty(),
                        memory,
                        List.of("The maximum leaves no room to take back the drain of " + pool.id() + ", in which "
                                + KeepWords.of(own, keeps)));
            }
            needed.addAll(own);
        }
        if (needed.isEmpty()) {
            return Staged.of(Optional.empty(), memory);
        }

        String why = "the drain is taken back, because of the draining nodes " + KeepWords.of(needed, keeps);
        Draft draft = Draft.resize(Reason.DRAIN_TAKEN_BACK, why, plan)
                .withSteps(List.of(new Decision.Step("take-back", plan.startingTotal(), plan.total(), why)));
        return Staged.of(
                Optional.of(draft), memory.withProtection(memory.protection().withTakenBackAt(situation.now())));
    }
}
