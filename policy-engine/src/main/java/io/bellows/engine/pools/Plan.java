package io.bellows.engine.pools;

import static java.util.stream.Collectors.joining;

import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.memory.FallbackState;
import io.bellows.engine.readings.Shortage;
import io.bellows.policy.Limits;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Sizes for the managed pools, changed one unit at a time in the policy's order of preference. Every bound on a pool is
 * checked here, so whatever a stage asks for, the plan stays legal. Totals are in the policy's unit.
 */
public final class Plan {
    /** Dataproc removes at most this many workers in one request. */
    private static final int LARGEST_REMOVAL = 1000;

    /** Where the pools are stopped for different reasons, the decision gives the one that comes last here. */
    private static final Comparator<Obstacle> MOST_TELLING = Comparator.comparing(
            Obstacle::reason,
            Comparator.comparingInt(List.of(
                    Reason.AT_MAXIMUM,
                    Reason.AT_MINIMUM,
                    Reason.POOL_FLOOR,
                    Reason.NO_POOL_AVAILABLE,
                    Reason.HDFS_GUARD,
                    Reason.NODES_IN_USE,
                    Reason.UNSEEN_WORK,
                    Reason.POOL_AMBIGUOUS)::indexOf));

    /** A size below which a guard will not let a pool go. */
    public record Least(int units, Obstacle why) {
        public static Optional<Least> of(int units, Reason reason, String why) {
            return Optional.of(new Least(units, Obstacle.of(reason, why)));
        }

        /** For nodes that jobs need, perhaps until a known time. */
        public static Optional<Least> inUse(int units, String why, @Nullable Instant until) {
            return Optional.of(new Least(units, new Obstacle(Reason.NODES_IN_USE, why, until)));
        }
    }

    private final Situation situation;
    private final Orders orders;
    private final int[] units;

    /** Units ordered for a move back. They hold their place under the upper bounds, but are not yet capacity. */
    private final int[] returning;

    private final int counted;
    private final int countedOnDemand;
    private final int startingTotal;
    private final Set<String> avoided = new HashSet<>();
    private Map<String, Least> keeps = Map.of();

    public Plan(Orders orders) {
        this(orders, orders::returning);
    }

    /** A plan in which all that is requested counts, what was ordered for a move back too. */
    public static Plan ofRequested(Orders orders) {
        return new Plan(orders, pool -> 0);
    }

    private Plan(Orders orders, ToIntFunction<Pool> setAside) {
        this.situation = orders.situation();
        this.orders = orders;
        units = new int[situation.managedPools().size()];
        returning = new int[units.length];
        for (int index = 0; index < units.length; index++) {
            Pool pool = situation.managedPools().get(index).pool();
            returning[index] = setAside.applyAsInt(pool);
            units[index] = pool.requested() - returning[index];
            if (orders.overdue(pool) || backingOff(pool)) {
                avoided.add(pool.id());
            }
        }
        counted = countedCore(pool -> true);
        countedOnDemand = countedCore(pool -> pool.market() == Market.ON_DEMAND);
        startingTotal = total();
    }

    /** Whether the pool failed lately, or has yet to deliver what was ordered to move back to it. */
    private boolean backingOff(Pool pool) {
        FallbackState fallback = orders.resizes().fallbacks().get(pool.id());
        return fallback != null
                && (situation.now().isBefore(fallback.retryAt()) || (fallback.returning() > 0 && pool.booting()));
    }

    private int countedCore(Predicate<Pool> which) {
        if (!situation.policy().limits().countCore()) {
            return 0;
        }
        return situation
                .unmanaged()
                .filter(pool -> pool.role() == Role.CORE && which.test(pool))
                .mapToInt(pool -> pool.requested() * ManagedPool.cost(situation.policy(), pool, null))
                .sum();
    }

    public int total() {
        return counted + size(managed -> true);
    }

    /** The total as the cloud will show it. */
    public int requested() {
        return total() + reserved(managed -> true);
    }

    public int startingTotal() {
        return startingTotal;
    }

    public int running() {
        return counted
                + situation.managedPools().stream()
                        .mapToInt(managed -> managed.pool().running() * managed.cost())
                        .sum();
    }

    public int size(Predicate<ManagedPool> scope) {
        int size = 0;
        for (int index = 0; index < units.length; index++) {
            size += scope.test(situation.managedPools().get(index))
                    ? units[index] * situation.managedPools().get(index).cost()
                    : 0;
        }
        return size;
    }

    public int units(ManagedPool managed) {
        return units[situation.managedPools().indexOf(managed)];
    }

    public void set(ManagedPool managed, int size) {
        units[situation.managedPools().indexOf(managed)] = size;
    }

    public void countReturning(ManagedPool managed) {
        set(managed, units(managed) + returning(managed));
        returning[situation.managedPools().indexOf(managed)] = 0;
    }

    private int returning(ManagedPool managed) {
        return returning[situation.managedPools().indexOf(managed)];
    }

    public void avoid(ManagedPool managed) {
        avoided.add(managed.id());
    }

    /** A bound matters more than a pool's poor record. */
    public void avoidNothing() {
        avoided.clear();
    }

    /** Raises a draining pool to the nodes that it still runs, whatever its record. False if a maximum is in the way. */
    public boolean takeBack(ManagedPool managed) {
        avoided.remove(managed.id());
        return growWhile(
                        managed::equals,
                        () -> units(managed) + returning(managed)
                                < managed.pool().running())
                .isEmpty();
    }

    public void keep(Map<String, Least> guarded) {
        keeps = guarded;
    }

    /** The new requested size of each pool that changes. */
    public Map<String, Integer> targets() {
        Map<String, Integer> targets = new LinkedHashMap<>();
        for (ManagedPool managed : situation.managedPools()) {
            int target = units(managed) + returning(managed);
            if (target != managed.pool().requested()) {
                targets.put(managed.id(), target);
            }
        }
        return targets;
    }

    /** Adds units within the scope while they are wanted, and says what stopped it early. */
    public Optional<Obstacle> growWhile(Predicate<ManagedPool> scope, BooleanSupplier wanted) {
        Comparator<ManagedPool> order = Comparator.comparingInt(this::slowness).thenComparingDouble(this::fullness);
        while (wanted.getAsBoolean()) {
            Optional<ManagedPool> next = situation.managedPools().stream()
                    .filter(scope)
                    .filter(managed -> growthObstacle(managed).isEmpty())
                    .min(order);
            if (next.isEmpty()) {
                List<Obstacle> all = situation.managedPools().stream()
                        .filter(scope)
                        .flatMap(managed -> growthObstacle(managed).stream())
                        .distinct()
                        .toList();
                return all.stream()
                        .max(MOST_TELLING)
                        .map(most -> Obstacle.of(
                                most.reason(),
                                all.stream().map(Obstacle::detail).collect(joining(", and "))));
            }
            set(next.get(), units(next.get()) + 1);
        }
        return Optional.empty();
    }

    /** Removes units within the scope, least preferred first and task before core, while the next one can be spared. */
    public Optional<Obstacle> shrinkWhile(Predicate<ManagedPool> scope, Predicate<ManagedPool> canSpare) {
        Comparator<ManagedPool> order = Comparator.<ManagedPool, Boolean>comparing(managed ->
                        managed.settings().weight() != null || managed.pool().role() == Role.TASK)
                .thenComparing(managed -> orders.overdue(managed.pool())
                        && units(managed) > managed.pool().running())
                .thenComparingDouble(this::fullness)
                .thenComparingInt(situation.managedPools()::indexOf);
        while (true) {
            Optional<ManagedPool> next = situation.managedPools().stream()
                    .filter(scope)
                    .filter(managed -> shrinkObstacle(managed).isEmpty())
                    .max(order);
            if (next.isEmpty()) {
                return situation.managedPools().stream()
                        .filter(scope)
                        .filter(canSpare)
                        .flatMap(managed -> shrinkObstacle(managed).stream())
                        .max(MOST_TELLING);
            }
            if (!canSpare.test(next.get())) {
                return Optional.empty();
            }
            set(next.get(), units(next.get()) - 1);
        }
    }

    /** Draining nodes come back at once, before any that must boot. But growth of a draining fleet waits its turn. */
    private int slowness(ManagedPool managed) {
        Pool pool = managed.pool();
        if (pool.has(Pool.Trait.UNTIMED_DRAIN)) {
            return situation.pools().anyMatch(market -> market.draining() && FleetMarkets.sameFleet(market, pool))
                    ? 2
                    : 1;
        }
        return pool.draining()
                        && units(managed) < pool.running()
                        && orders.resizes().fallbacks().isEmpty()
                ? 0
                : 1;
    }

    /** Weighted choices are kept in proportion. The others tie, after them, and so stay in their order. */
    private double fullness(ManagedPool managed) {
        Integer weight = managed.settings().weight();
        return weight == null ? Double.MAX_VALUE : (double) sizeOfChoice(managed) / weight;
    }

    private int sizeOfChoice(ManagedPool managed) {
        return size(other -> other.choice() == managed.choice());
    }

    private int reserved(Predicate<ManagedPool> scope) {
        return orders.resizes().fallbacks().isEmpty()
                ? 0
                : situation.managedPools().stream()
                        .filter(scope)
                        .mapToInt(managed -> returning(managed) * managed.cost())
                        .sum();
    }

    private boolean exceeds(int cap, int besides, Predicate<ManagedPool> scope) {
        return cap < Integer.MAX_VALUE && besides + size(scope) + reserved(scope) > cap;
    }

    public boolean stoppedByMaximum(ManagedPool managed) {
        return exceeds(situation.max(), counted + managed.cost(), any -> true);
    }

    public boolean stoppedByOnDemandCap(ManagedPool managed) {
        return managed.pool().market() == Market.ON_DEMAND
                && exceeds(
                        situation.onDemandCap(managed),
                        countedOnDemand + managed.cost(),
                        other -> other.pool().market() == Market.ON_DEMAND);
    }

    /** What keeps one more unit from being added to the pool. */
    public Optional<Obstacle> growthObstacle(ManagedPool managed) {
        if (stoppedByMaximum(managed)) {
            return obstacle(Reason.AT_MAXIMUM, "the maximum is " + situation.max());
        }
        if (exceeds(situation.maxOf(managed), managed.cost(), other -> other.choice() == managed.choice())) {
            return obstacle(
                    Reason.AT_MAXIMUM,
                    "the maximum of " + managed.settings().label() + " is " + situation.maxOf(managed));
        }
        if (stoppedByOnDemandCap(managed)) {
            int cap = situation.onDemandCap(managed);
            String spotOnly = "the fleet was built for Spot alone; set maxOnDemand to let it buy On-Demand";
            return managed.unasked() && cap == 0
                    ? obstacle(Reason.NO_POOL_AVAILABLE, spotOnly)
                    : obstacle(Reason.AT_MAXIMUM, "maxOnDemand, the on-demand cap, is " + cap);
        }
        for (Shortage shortage : situation.snapshot().shortages()) {
            if (shortage.pool().equals(managed.id())
                    && shortage.largest() != null
                    && units(managed) >= shortage.largest()) {
                return obstacle(
                        Reason.NO_POOL_AVAILABLE,
                        "a quota leaves " + managed.id() + " room for only " + shortage.largest());
            }
        }
        return avoided.contains(managed.id())
                ? obstacle(Reason.NO_POOL_AVAILABLE, managed.id() + " is backing off after an unmet order")
                : Optional.empty();
    }

    private Optional<Obstacle> shrinkObstacle(ManagedPool managed) {
        Pool pool = managed.pool();
        int after = units(managed) - 1;
        Least keep = keeps.get(managed.id());
        if (total() - managed.cost() < situation.min() || after < 0) {
            Optional<Forecast.Expected> expected =
                    situation.timetable().forecast().filter(unused -> after >= 0);
            return obstacle(
                    Reason.AT_MINIMUM,
                    expected.map(Forecast.Expected::told).orElse("the minimum is " + situation.min()));
        }
        if (sizeOfChoice(managed) - managed.cost() < managed.settings().min()) {
            return obstacle(
                    Reason.AT_MINIMUM,
                    "the minimum of " + managed.settings().label() + " is "
                            + managed.settings().min());
        }
        int floor = orders.floor(pool);
        if (after < floor) {
            return obstacle(
                    Reason.POOL_FLOOR,
                    pool.id() + " stops at " + floor + ", the least that HDFS replication and the cloud allow");
        }
        if (pool.requested() - after > LARGEST_REMOVAL) {
            return obstacle(Reason.POOL_FLOOR, "one request removes at most " + LARGEST_REMOVAL);
        }
        return keep != null && after < keep.units() ? Optional.of(keep.why()) : Optional.empty();
    }

    private static Optional<Obstacle> obstacle(Reason reason, String detail) {
        return Optional.of(Obstacle.of(reason, detail));
    }

    /** The total for people. A fleet's is in units, which are not machines. */
    public String totalInWords() {
        boolean weighted = situation.policy().limits().unit() == Limits.Unit.NODES
                && situation.pools().anyMatch(pool -> pool.inFleet() && pool.largestInstance() > 1);
        return weighted ? situation.managedPools().get(0).pool().inWords(total()) : String.valueOf(total());
    }
}
