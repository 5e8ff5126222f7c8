package io.bellows.engine.planning;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Reason;
import io.bellows.engine.pools.ManagedPool;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.protection.Guards;
import io.bellows.engine.readings.WarmFloor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Brings a cluster that is outside its bounds back inside. This needs no metrics. */
public final class Bounds {
    private Bounds() {}

    public static Optional<Draft> restore(DecisionContext context) {
        Plan plan = Plan.ofRequested(context);
        List<String> why = new ArrayList<>();
        for (ManagedPool managed : context.managedPools) {
            Predicate<ManagedPool> choice = other -> other.choice() == managed.choice();
            bound(
                            context,
                            plan,
                            choice,
                            () -> plan.size(choice),
                            managed.settings().min(),
                            requireNonNullElse(managed.settings().max(), Integer.MAX_VALUE),
                            managed.settings()::label)
                    .ifPresent(why::add);
        }
        bound(
                        context,
                        plan,
                        managed -> true,
                        plan::total,
                        context.timetable.min(),
                        context.timetable.max(),
                        () -> "the cluster")
                .ifPresent(why::add);
        Reason reason = plan.total() > plan.startingTotal() ? Reason.BELOW_MINIMUM : Reason.ABOVE_MAXIMUM;
        return plan.targets().isEmpty()
                ? Optional.empty()
                : Optional.of(Draft.resize(reason, String.join("; ", why), plan));
    }

    private static Optional<String> bound(
            DecisionContext context,
            Plan plan,
            Predicate<ManagedPool> scope,
            IntSupplier size,
            int min,
            int max,
            Supplier<String> what) {
        int before = size.getAsInt();
        if (before >= min && before <= max) {
            return Optional.empty();
        }
        Optional<Plan.Obstacle> obstacle;
        String busy = "";
        if (before < min) {
            plan.growWhile(scope, () -> size.getAsInt() < min);
            plan.avoidNothing();
            obstacle = plan.growWhile(scope, () -> size.getAsInt() < min);
        } else {
            // Nodes that are known to be spare go first, whichever pool they are in.
            plan.keep(Guards.keeps(context, context.snapshot.nodes() == null));
            plan.shrinkWhile(scope, managed -> size.getAsInt() > max);
            int spared = size.getAsInt();
            plan.keep(Guards.keeps(context, true));
            obstacle = plan.shrinkWhile(scope, managed -> size.getAsInt() > max);
            if (size.getAsInt() < spared || (context.snapshot.nodes() == null && spared < before)) {
                busy =
                        ", so nodes that may be busy drain gracefully, and jobs may have to make their shuffle data again";
            }
        }
        WarmFloor warm = context.snapshot.warm();
        boolean scheduled = before < min
                ? min == context.timetable.min()
                        && min != context.policy.limits().min()
                : max == context.timetable.max()
                        && max != context.policy.limits().max();
        String why = what.get() + " is at " + before + (before < min ? ", below its " : ", above its ")
                + (scheduled ? (warm != null && before < min && warm.min() >= min ? "warm " : "scheduled ") : "")
                + (before < min ? "minimum of " + min : "maximum of " + max)
                + busy + obstacle.map(stop -> ", but " + stop.detail()).orElse("");
        if (size.getAsInt() == before) {
            context.notes.add("Out of bounds: " + why);
            return Optional.empty();
        }
        context.step("bounds", before, size.getAsInt(), why);
        return Optional.of(why);
    }
}
