package io.bellows.engine.planning;

import io.bellows.engine.Action;
import io.bellows.engine.Decision;
import io.bellows.engine.Memory;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.memory.FallbackState;
import io.bellows.engine.pools.ManagedPool;
import io.bellows.engine.pools.Obstacle;
import io.bellows.engine.pools.Orders;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.protection.Guards;
import io.bellows.engine.work.DataQuality;
import io.bellows.policy.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** Routes around a pool that cannot deliver, and moves back to it later by adding before draining. */
final class PoolFallback {
    private static final Duration BACK_OFF = Duration.ofMinutes(15);

    private final Situation situation;
    private final List<String> notes = new ArrayList<>();
    private Memory memory;

    private PoolFallback(Situation situation, Memory memory) {
        this.situation = situation;
        this.memory = memory;
    }

    /** {@code lapsed} has the units that a fleet struck from its own target. */
    static Staged route(Situation situation, Memory memory, Map<String, Integer> lapsed) {
        PoolFallback fallback = new PoolFallback(situation, memory);
        Optional<Draft> draft = fallback.route(lapsed);
        return new Staged(draft, fallback.memory, fallback.notes);
    }

    private Optional<Draft> route(Map<String, Integer> lapsed) {
        memory.resizes().fallbacks().keySet().stream()
                .filter(id -> !situation.manages(id))
                .forEach(this::forget);
        if (!situation.cluster().canOverrideResize()) {
            return Optional.empty();
        }
        return situation.managedPools().stream()
                .flatMap(managed -> (orders().overdue(managed.pool()) || lapsed.containsKey(managed.id())
                                ? withdraw(managed, lapsed.getOrDefault(managed.id(), 0))
                                : moveBack(managed))
                        .stream())
                .findFirst();
    }

    private Orders orders() {
        return Orders.of(situation, memory);
    }

    /** For a change that needs no resize. Any other takes effect only once the cloud shows its resize. */
    private void adopt(Map<String, FallbackState> fallbacks) {
        memory = memory.withResizes(memory.resizes().withFallbacks(fallbacks));
    }

    private void forget(String poolId) {
        memory = memory.withResizes(memory.resizes().withoutFallback(poolId));
    }

    private Predicate<ManagedPool> after(ManagedPool managed) {
        return other -> situation.managedPools().indexOf(other)
                > situation.managedPools().indexOf(managed);
    }

    private Optional<Draft> withdraw(ManagedPool managed, int lapsed) {
        Pool pool = managed.pool();
        Plan plan = new Plan(orders());
        FallbackState old = memory.resizes().fallbacks().get(managed.id());
        boolean inDoubt = new DataQuality(situation, memory).doubt().isPresent();
        int missing = Math.max(0, pool.requested() - pool.running());
        int missingReturn = Math.min(missing, orders().returning(pool));
        // An unmet attempt to move back was never capacity, so nothing replaces it.
        // Withdrawing it lowers the total, which waits while the data is in doubt.
        int unmetReturn = inDoubt ? 0 : missingReturn;
        int unmet = missing - missingReturn + unmetReturn;
        int baseline = old != null ? old.baseline() : plan.size(after(managed));
        plan.countReturning(managed);
        int lapsedCapacity = Math.max(0, lapsed - (old == null ? 0 : old.returning()));
        int ordered = Math.max(plan.total() + lapsedCapacity * managed.cost(), lapsed > 0 ? situation.min() : 0);
        int goal = Math.max(ordered - unmetReturn * managed.cost(), Math.min(ordered, situation.min()));
        plan.set(managed, pool.requested() - unmet);
        plan.avoid(managed);
        Optional<Obstacle> obstacle = plan.growWhile(other -> true, () -> plan.total() < goal);
        // What no other pool can take stays on order, since its nodes may only be slow.
        // If the cloud has given up, it stays only where the bounds need it or the data is in doubt.
        int least = inDoubt || !pool.has(Pool.Trait.SUSPENDED) ? goal : Math.min(goal, situation.min());
        while (plan.units(managed) < pool.requested()
                && (plan.total() < least
                        || plan.size(other -> other.choice() == managed.choice())
                                < managed.settings().min())) {
            plan.set(managed, plan.units(managed) + 1);
        }
        Map<String, FallbackState> fallbacks = with(
                managed,
                new FallbackState(
                        situation.now().plus(BACK_OFF),
                        baseline,
                        lapsed > 0 ? 0 : orders().returning(pool) - unmetReturn));
        if (plan.targets().isEmpty()) {
            if (lapsed > 0) {
                adopt(fallbacks);
            }
            return Optional.empty();
        }
        String why = unmet(pool, unmet + lapsed)
                + obstacle.map(stop -> ", and " + stop.detail()).orElse("") + "; this resizes "
                + Text.targets(plan.targets());
        return Optional.of(Draft.fallback(Action.REROUTE, Reason.ORDER_WITHDRAWN, why, plan, fallbacks)
                .withSteps(List.of(new Decision.Step("reroute", plan.startingTotal(), plan.total(), why))));
    }

    private String unmet(Pool pool, int units) {
        boolean reported = situation.snapshot().shortages().stream()
                .anyMatch(shortage -> shortage.pool().equals(pool.id()));
        String late = reported
                ? "is short of capacity"
                : "has waited " + Text.duration(situation.policy().orderTimeout());
        return pool.id() + " " + (pool.has(Pool.Trait.SUSPENDED) ? "is suspended" : late) + " with " + units
                + " undelivered, so the order is withdrawn";
    }

    private Optional<Draft> moveBack(ManagedPool managed) {
        FallbackState fallback = memory.resizes().fallbacks().get(managed.id());
        if (fallback == null || orders().booting() || managed.pool().booting()) {
            return Optional.empty();
        }
        int displaced = new Plan(orders()).size(after(managed)) - fallback.baseline();
        if (displaced <= 0) {
            if (situation.now().isBefore(fallback.retryAt())) {
                FallbackState lowered = new FallbackState(fallback.retryAt(), fallback.baseline() + displaced, 0);
                adopt(with(managed, lowered));
            } else {
                forget(managed.id());
            }
            return Optional.empty();
        }
        if (orders().returning(managed.pool()) > 0) {
            return release(managed, fallback, displaced);
        }
        return situation.now().isBefore(fallback.retryAt()) ? Optional.empty() : reorder(managed, fallback, displaced);
    }

    private Optional<Draft> reorder(ManagedPool managed, FallbackState fallback, int displaced) {
        // Nodes that are ordered in place of ones that cannot go would be paid for beside them.
        int replaceable = Math.min(displaced, freeToGo(after(managed)));
        Plan plan = new Plan(orders());
        plan.growWhile(managed::equals, () -> plan.total() < plan.startingTotal() + replaceable)
                .ifPresent(stop ->
                        notes.add("Moving back to " + managed.id() + " adds before it drains, and " + stop.detail()));
        int ordered = plan.units(managed) - managed.pool().requested();
        String why =
                "trying " + managed.id() + " again with " + ordered + "; the pools that stood in drain once they run";
        return ordered == 0
                ? Optional.empty()
                : Optional.of(returning(Action.SCALE_OUT, why, plan, managed, fallback.awaiting(ordered)));
    }

    private int freeToGo(Predicate<ManagedPool> standIns) {
        Map<String, Plan.Least> keeps = new Guards(situation, memory).keeps(false);
        ToIntFunction<ManagedPool> kept = managed ->
                keeps.containsKey(managed.id()) ? keeps.get(managed.id()).units() : 0;
        return situation.managedPools().stream()
                .filter(standIns)
                .mapToInt(
                        managed -> managed.cost() * Math.max(0, managed.pool().requested() - kept.applyAsInt(managed)))
                .sum();
    }

    private Optional<Draft> release(ManagedPool managed, FallbackState fallback, int displaced) {
        Optional<Obstacle> guard = new Guards(situation, memory).againstScaleIn();
        if (guard.isPresent()) {
            notes.add("The pools that stood in for " + managed.id() + " do not drain yet: "
                    + guard.get().detail());
            return Optional.empty();
        }
        int arrived = orders().returning(managed.pool());
        Plan plan = new Plan(orders());
        plan.countReturning(managed);
        plan.keep(new Guards(situation, memory).keeps(false));
        int goal = plan.total() - Math.min(displaced, arrived * managed.cost());
        plan.shrinkWhile(after(managed), other -> plan.total() - other.cost() >= goal)
                .ifPresent(stop -> notes.add(
                        "The pools that stood in for " + managed.id() + " cannot all drain yet: " + stop.detail()));
        if (plan.targets().isEmpty()) {
            if (plan.total() <= situation.min()) {
                // The minimum needs what has arrived, so the stand-ins can go only after a further order.
                adopt(with(managed, fallback.awaiting(0)));
            }
            return Optional.empty();
        }
        FallbackState rest = fallback.awaiting(Math.max(0, (plan.total() - goal) / managed.cost()));
        String why = managed.id() + " has delivered " + arrived + ", so the pools that stood in drain; this resizes "
                + Text.targets(plan.targets());
        return Optional.of(returning(Action.SCALE_IN, why, plan, managed, rest));
    }

    private Draft returning(Action action, String why, Plan plan, ManagedPool managed, FallbackState next) {
        return Draft.fallback(action, Reason.RETURNING_TO_PREFERRED, why, plan, with(managed, next));
    }

    private Map<String, FallbackState> with(ManagedPool managed, FallbackState fallback) {
        Map<String, FallbackState> fallbacks = new TreeMap<>(memory.resizes().fallbacks());
        fallbacks.put(managed.id(), fallback);
        return fallbacks;
    }
}
