package io.bellows.engine.planning;

import static java.util.Objects.requireNonNull;

import io.bellows.engine.Decision;
import io.bellows.engine.Intent;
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
import io.bellows.engine.protection.Placement;
import io.bellows.engine.readings.YarnNode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Ends a drain that would harm a job. The whole drain is taken back, because neither cloud lets Bellows say which of its
 * nodes return.
 */
record TakeBack(Situation situation, Memory memory) {
    /** A drain is ended this long before it runs out, so that a few passes may fail. */
    private static final Duration MARGIN = Duration.ofHours(1);

    Staged ifNeeded() {
        return !situation.cluster().canTakeBack()
                ? Staged.of(Optional.empty(), memory)
                : forNeededNodes().or(unused -> beforeItRunsOut());
    }

    /** A fleet takes a new target only after its drain has ended. */
    private Stream<ManagedPool> draining() {
        return situation.managedPools().stream()
                .filter(managed -> managed.pool().draining() && !managed.pool().has(Pool.Trait.UNTIMED_DRAIN));
    }

    private Placement placement(ManagedPool managed) {
        return new Guards(situation, memory).placement(managed.pool());
    }

    private boolean drainsBriefly() {
        Intent intent = memory.resizes().intent();
        return intent != null && intent.drainsBriefly();
    }

    /** A timeout that Bellows chose never ends work. These nodes run already, so keeping them is no order that a maximum could forbid. */
    private Staged beforeItRunsOut() {
        Intent intent = memory.resizes().intent();
        Instant end = drainsBriefly()
                ? requireNonNull(intent).at().plus(Intent.SHORT_DRAIN)
                : memory.resizes().drainEnds();
        boolean near = situation.policy().gracefulDecommissionTimeout() == null
                && end != null
                && situation.now().isAfter(end.minus(MARGIN))
                && situation.now().isBefore(end);
        if (!near || draining().noneMatch(managed -> placement(managed).drainMayHarm())) {
            return Staged.of(Optional.empty(), memory);
        }
        Plan plan = Plan.ofRequested(Orders.of(situation, memory));
        draining().forEach(managed -> plan.set(managed, managed.pool().running()));
        return takenBack(plan, "it runs out at " + end + " and the draining nodes may still have work");
    }

    private Staged forNeededNodes() {
        Resizes resizes = memory.resizes();
        boolean someoneElses = resizes.outsideChangeAt() != null
                && (resizes.resizedAt() == null || resizes.resizedAt().isBefore(resizes.outsideChangeAt()));
        Keeps keeps = memory.protection().keeps();
        Plan plan = new Plan(Orders.of(situation, memory));
        List<YarnNode> needed = new ArrayList<>();
        for (ManagedPool managed : draining().filter(unused -> !someoneElses).toList()) {
            List<YarnNode> own = placement(managed).neededThoughDraining(drainsBriefly());
            if (!own.isEmpty() && !plan.takeBack(managed)) {
                return new Staged(
                        Optional.empty(),
                        memory,
                        List.of("The maximum leaves no room to take back the drain of " + managed.id() + ", in which "
                                + KeepWords.of(own, keeps)));
            }
            needed.addAll(own);
        }
        return needed.isEmpty()
                ? Staged.of(Optional.empty(), memory)
                : takenBack(plan, "of the draining nodes " + KeepWords.of(needed, keeps));
    }

    private Staged takenBack(Plan plan, String because) {
        int returned = plan.total();
        plan.growWhile(any -> true, () -> plan.total() < situation.min());
        String why = "the drain is taken back, because " + because
                + (plan.total() > returned ? ", and the minimum is " + situation.min() : "");
        Draft draft = Draft.resize(Reason.DRAIN_TAKEN_BACK, why, plan)
                .withSteps(List.of(new Decision.Step("take-back", plan.startingTotal(), plan.total(), why)));
        return Staged.of(draft, memory.withProtection(memory.protection().withTakenBackAt(situation.now())));
    }
}
