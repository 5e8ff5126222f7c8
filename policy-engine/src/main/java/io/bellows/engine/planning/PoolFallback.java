package io.bellows.engine.planning;

import io.bellows.engine.Action;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.memory.FallbackState;
import io.bellows.engine.pools.ManagedPool;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.protection.Guards;
import io.bellows.engine.work.DataQuality;
import io.bellows.policy.Text;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Routes around a pool that cannot deliver, and moves back to it later by adding before draining. */
public final class PoolFallback {
    private static final Duration BACK_OFF = Duration.ofMinutes(15);

    private PoolFallback() {}

    public static Optional<Draft> route(DecisionContext context, Map<String, Integer> lapsed) {
        context.memory.fallbacks.keySet().stream()
                .filter(id -> context.pools().noneMatch(pool -> pool.id().equals(id)))
                .forEach(id -> forget(context, id));
        if (!context.cluster.canOverrideResize()) {
            return Optional.empty();
        }
        return context.managedPools.stream()
                .flatMap(managed -> (context.overdue(managed.pool()) || lapsed.containsKey(managed.id())
                                ? withdraw(context, managed, lapsed.getOrDefault(managed.id(), 0))
                                : moveBack(context, managed))
                        .stream())
                .findFirst();
    }

    /** A rerouting takes effect here only once the cloud shows its resize. */
    public static void adopt(DecisionContext context, Map<String, FallbackState> fallbacks) {
        context.memory.fallbacks = WorkingMemory.frozen(fallbacks);
    }

    public static void forget(DecisionContext context, String poolId) {
        Map<String, FallbackState> others = new HashMap<>(context.memory.fallbacks);
        others.remove(poolId);
        adopt(context, others);
    }

    private static Predicate<ManagedPool> after(DecisionContext context, ManagedPool managed) {
        return other -> context.managedPools.indexOf(other) > context.managedPools.indexOf(managed);
    }

    private static Optional<Draft> withdraw(DecisionContext context, ManagedPool managed, int lapsed) {
        Pool pool = managed.pool();
        Plan plan = new Plan(context);
        FallbackState old = context.memory.fallbacks.get(managed.id());
        boolean inDoubt = DataQuality.doubt(context).isPresent();
        int missing = Math.max(0, pool.requested() - pool.running());
        int missingReturn = Math.min(missing, context.returning(pool));
        // An unmet attempt to move back was never capacity, so nothing replaces it.
        // Withdrawing it lowers the total, which waits while the data is in doubt.
        int unmetReturn = inDoubt ? 0 : missingReturn;
        int unmet = missing - missingReturn + unmetReturn;
        int baseline = old != null ? old.baseline() : plan.size(after(context, managed));
        plan.countReturning(managed);
        int lapsedCapacity = Math.max(0, lapsed - (old == null ? 0 : old.returning()));
        int ordered =
                Math.max(plan.total() + lapsedCapacity * managed.cost(), lapsed > 0 ? context.timetable.min() : 0);
        int goal = Math.max(ordered - unmetReturn * managed.cost(), Math.min(ordered, context.timetable.min()));
        plan.set(managed, pool.requested() - unmet);
        plan.avoid(managed);
        Optional<Plan.Obstacle> obstacle = plan.growWhile(other -> true, () -> plan.total() < goal);
        // What no other pool can take stays on order if the bounds need it, or if the data is in doubt.
        int least = inDoubt ? goal : Math.min(goal, context.timetable.min());
        while (plan.units(managed) < pool.requested()
                && (plan.total() < least
                        || plan.size(other -> other.choice() == managed.choice())
                                < managed.settings().min())) {
            plan.set(managed, plan.units(managed) + 1);
        }
        Map<String, FallbackState> fallbacks = with(
                context,
                managed,
                new FallbackState(
                        context.now.plus(BACK_OFF), baseline, lapsed > 0 ? 0 : context.returning(pool) - unmetReturn));
        if (plan.targets().isEmpty()) {
            if (lapsed > 0) {
                adopt(context, fallbacks);
            }
            return Optional.empty();
        }
        String why = unmet(context, pool, unmet + lapsed)
                + obstacle.map(stop -> ", and " + stop.detail()).orElse("") + "; this resizes "
                + Text.targets(plan.targets());
        context.step("reroute", plan.startingTotal(), plan.total(), why);
        return Optional.of(Draft.fallback(Action.REROUTE, Reason.ORDER_WITHDRAWN, why, plan, fallbacks));
    }

    private static String unmet(DecisionContext context, Pool pool, int units) {
        boolean reported = context.snapshot.shortages().stream()
                .anyMatch(shortage -> shortage.pool().equals(pool.id()));
        String late = reported ? "is short of capacity" : "has waited " + Text.duration(context.policy.orderTimeout());
        return pool.id() + " " + (pool.has(Pool.Trait.SUSPENDED) ? "is suspended" : late) + " with " + units
                + " undelivered, so the order is withdrawn";
    }

    private static Optional<Draft> moveBack(DecisionContext context, ManagedPool managed) {
        FallbackState fallback = context.memory.fallbacks.get(managed.id());
        if (fallback == null || context.booting() || managed.pool().booting()) {
            return Optional.empty();
        }
        int displaced = new Plan(context).size(after(context, managed)) - fallback.baseline();
        if (displaced <= 0) {
            if (context.now.isBefore(fallback.retryAt())) {
                FallbackState lowered = new FallbackState(fallback.retryAt(), fallback.baseline() + displaced, 0);
                adopt(context, with(context, managed, lowered));
            } else {
                forget(context, managed.id());
            }
            return Optional.empty();
        }
        if (context.returning(managed.pool()) > 0) {
            return release(context, managed, fallback, displaced);
        }
        return context.now.isBefore(fallback.retryAt())
                ? Optional.empty()
                : reorder(context, managed, fallback, displaced);
    }

    private static Optional<Draft> reorder(
            DecisionContext context, ManagedPool managed, FallbackState fallback, int displaced) {
        // Nodes that are ordered in place of ones that cannot go would be paid for beside them.
        int replaceable = Math.min(displaced, freeToGo(context, after(context, managed)));
        Plan plan = new Plan(context);
        plan.growWhile(managed::equals, () -> plan.total() < plan.startingTotal() + replaceable)
                .ifPresent(stop -> context.notes.add(
                        "Moving back to " + managed.id() + " adds before it drains, and " + stop.detail()));
        int ordered = plan.units(managed) - managed.pool().requested();
        return ordered == 0
                ? Optional.empty()
                : Optional.of(Draft.fallback(
                        Action.SCALE_OUT,
                        Reason.RETURNING_TO_PREFERRED,
                        "trying " + managed.id() + " again with " + ordered
                                + "; the pools that stood in drain once they run",
                        plan,
                        with(context, managed, new FallbackState(fallback.retryAt(), fallback.baseline(), ordered))));
    }

    private static int freeToGo(DecisionContext context, Predicate<ManagedPool> standIns) {
        Map<String, Plan.Keep> keeps = Guards.keeps(context, false);
        return context.managedPools.stream()
                .filter(standIns)
                .mapToInt(managed -> managed.cost()
                        * Math.max(
                                0,
                                managed.pool().requested()
                                        - Optional.ofNullable(keeps.get(managed.id()))
                                                .map(Plan.Keep::units)
                                                .orElse(0)))
                .sum();
    }

    private static Optional<Draft> release(
            DecisionContext context, ManagedPool managed, FallbackState fallback, int displaced) {
        Optional<Draft> guard = Guards.againstScaleIn(context);
        if (guard.isPresent()) {
            context.notes.add("The pools that stood in for " + managed.id() + " do not drain yet: "
                    + guard.get().explanation());
            return Optional.empty();
        }
        int arrived = context.returning(managed.pool());
        Plan plan = new Plan(context);
        plan.countReturning(managed);
        plan.keep(Guards.keeps(context, false));
        int goal = plan.total() - Math.min(displaced, arrived * managed.cost());
        plan.shrinkWhile(after(context, managed), other -> plan.total() - other.cost() >= goal)
                .ifPresent(stop -> context.notes.add(
                        "The pools that stood in for " + managed.id() + " cannot all drain yet: " + stop.detail()));
        if (plan.targets().isEmpty()) {
            return Optional.empty();
        }
        FallbackState rest = new FallbackState(
                fallback.retryAt(), fallback.baseline(), Math.max(0, (plan.total() - goal) / managed.cost()));
        return Optional.of(Draft.fallback(
                Action.SCALE_IN,
                Reason.RETURNING_TO_PREFERRED,
                managed.id() + " has delivered " + arrived + ", so the pools that stood in drain; this resizes "
                        + Text.targets(plan.targets()),
                plan,
                with(context, managed, rest)));
    }

    private static Map<String, FallbackState> with(
            DecisionContext context, ManagedPool managed, FallbackState fallback) {
        Map<String, FallbackState> fallbacks = new TreeMap<>(context.memory.fallbacks);
        fallbacks.put(managed.id(), fallback);
        return fallbacks;
    }
}
