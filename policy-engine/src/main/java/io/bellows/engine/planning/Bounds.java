package io.bellows.engine.planning;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.bellows.engine.Action;
import io.bellows.engine.Decision;
import io.bellows.engine.Memory;
import io.bellows.engine.Reason;
import io.bellows.engine.pools.ManagedPool;
import io.bellows.engine.pools.Obstacle;
import io.bellows.engine.pools.Orders;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.pools.Timetable;
import io.bellows.engine.protection.Guards;
import io.bellows.engine.readings.WarmFloor;
import io.bellows.policy.PoolChoice;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Brings a cluster that is outside its bounds back inside. This needs no metrics. */
final class Bounds {
    private final Situation situation;
    private final Guards guards;
    private final Plan plan;
    private final List<Decision.Step> steps = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private final List<Obstacle> unmet = new ArrayList<>();

    private Bounds(Situation situation, Memory memory) {
        this(situation, memory, Plan.ofRequested(Orders.of(situation, memory)));
    }

    private Bounds(Situation situation, Memory memory, Plan plan) {
        this.situation = situation;
        guards = new Guards(situation, memory);
        this.plan = plan;
    }

    static Staged restore(Situation situation, Memory memory) {
        Bounds bounds = new Bounds(situation, memory);
        Staged restored = new Staged(bounds.restore(), memory, bounds.notes);
        return restored.draft().isEmpty() || restored.draft().get().action() != Action.SCALE_OUT
                ? restored
                : restored.then((floor, unused) -> orLarger(situation, memory, floor, bounds.plan.requested()));
    }

    /** A floor only ever raises a size, so where the work asks for more than the floor, it gets that. */
    private static Staged orLarger(Situation situation, Memory memory, Draft floor, int size) {
        Staged sized = Sizing.decide(situation, memory);
        Optional<Draft> larger = sized.draft()
                .filter(wish -> wish.action() == Action.SCALE_OUT
                        && requireNonNull(wish.plan()).requested() > size);
        larger.ifPresent(wish -> new Bounds(situation, memory, requireNonNull(wish.plan())).restore());
        return Staged.of(larger.or(() -> Optional.of(floor)), sized.memory());
    }

    /** A cluster that has no other reason to hold says why it stays above a maximum. */
    static Staged explain(Situation situation, Memory memory, Draft wish) {
        Bounds bounds = new Bounds(situation, memory);
        boolean idle = wish.action() == Action.HOLD
                && Set.of(Reason.STEADY, Reason.AT_MAXIMUM).contains(wish.reason());
        Optional<Obstacle> unmet =
                idle && bounds.restore().isEmpty() ? bounds.unmet.stream().findFirst() : Optional.empty();
        return Staged.of(
                unmet.map(why -> Draft.hold(why).withSteps(wish.steps())).orElse(wish), memory);
    }

    private Optional<Draft> restore() {
        for (ManagedPool managed : situation.managedPools()) {
            Predicate<ManagedPool> choice = other -> other.choice() == managed.choice();
            PoolChoice entry = managed.settings();
            bound(choice, () -> plan.size(choice), entry.min(), situation.maxOf(managed), entry::label);
        }
        bound(managed -> true, plan::total, situation.min(), situation.max(), () -> "the cluster");
        Reason floor = situation.timetable().forecast().isPresent() ? Reason.FORECAST : Reason.BELOW_MINIMUM;
        Reason reason = plan.total() > plan.startingTotal() ? floor : Reason.ABOVE_MAXIMUM;
        String why = steps.stream().map(Decision.Step::detail).collect(joining("; "));
        return plan.targets().isEmpty()
                ? Optional.empty()
                : Optional.of(Draft.resize(reason, why, plan).withSteps(steps));
    }

    private void bound(Predicate<ManagedPool> scope, IntSupplier size, int min, int max, Supplier<String> what) {
        int before = size.getAsInt();
        if (before >= min && before <= max) {
            return;
        }
        Optional<Obstacle> obstacle;
        String busy = "";
        if (before < min) {
            plan.growWhile(scope, () -> size.getAsInt() < min);
            plan.avoidNothing();
            obstacle = plan.growWhile(scope, () -> size.getAsInt() < min);
        } else {
            // Nodes that are known to be spare go first, whichever pool they are in.
            plan.keep(guards.keeps(situation.snapshot().nodes() == null));
            plan.shrinkWhile(scope, managed -> size.getAsInt() > max);
            int spared = size.getAsInt();
            plan.keep(guards.keeps(true));
            obstacle = plan.shrinkWhile(scope, managed -> size.getAsInt() > max);
            if (size.getAsInt() < spared || (situation.snapshot().nodes() == null && spared < before)) {
                busy =
                        ", so nodes that may be busy drain gracefully, and jobs may have to make their shuffle data again";
            }
        }
        String but = before < min ? ", but " : ", which cannot be met, because ";
        String why = what.get() + " is at " + before + (before < min ? below(min) : above(max)) + busy
                + obstacle.map(stop -> but + stop.detail()).orElse("");
        if (size.getAsInt() == before) {
            notes.add("Out of bounds: " + why);
            obstacle.filter(unused -> before > max)
                    .ifPresent(stop -> unmet.add(new Obstacle(stop.reason(), why, stop.until())));
        } else {
            steps.add(new Decision.Step("bounds", before, size.getAsInt(), why));
        }
    }

    private String above(int max) {
        boolean lowered =
                max == situation.max() && max < situation.policy().limits().max();
        return ", above its " + (lowered ? "scheduled " : "") + "maximum of " + max;
    }

    private String below(int min) {
        Timetable timetable = situation.timetable();
        WarmFloor warm = situation.snapshot().warm();
        boolean raised =
                min == timetable.min() && min != situation.policy().limits().min();
        String kind = !raised ? "" : warm != null && warm.min() >= min ? "warm " : "scheduled ";
        return timetable
                .forecast()
                .filter(unused -> raised)
                .map(expected -> ", and " + expected.told())
                .orElse(", below its " + kind + "minimum of " + min);
    }
}
