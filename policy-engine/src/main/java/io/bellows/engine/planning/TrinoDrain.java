package io.bellows.engine.planning;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Action;
import io.bellows.engine.Cluster;
import io.bellows.engine.Decision;
import io.bellows.engine.Memory;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.memory.WorkerDrain;
import io.bellows.engine.pools.ManagedPool;
import io.bellows.engine.pools.Obstacle;
import io.bellows.engine.pools.Orders;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.protection.Guards;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.engine.work.DataQuality;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stands between a wish to shrink and the cloud, because neither cloud drains Trino. It names the workers that should be
 * draining, and lets the shrink through once they have drained. The pass makes the workers match that list.
 */
final class TrinoDrain {
    private static final Duration USUAL_DEADLINE = Duration.ofHours(1);

    /** After a drain that did not finish, the workers stay in service for this long. */
    private static final Duration REST = Duration.ofMinutes(15);

    /** A removal that takes longer than this no longer holds growth back. */
    private static final Duration SLOW_REMOVAL = Duration.ofMinutes(10);

    private static final Set<TrinoLoad.State> CANDIDATES = Set.of(TrinoLoad.State.ACTIVE, TrinoLoad.State.STOPPED);
    private static final Comparator<TrinoLoad.Worker> LEAST_BUSY = Comparator.comparing(TrinoLoad.Worker::answers)
            .thenComparingDouble(TrinoLoad.Worker::memory)
            .thenComparingDouble(TrinoLoad.Worker::cpu)
            .thenComparing(TrinoLoad.Worker::id);

    private final Situation situation;
    private final Memory memory;
    private final Orders orders;
    private final @Nullable WorkerDrain before;
    private @Nullable WorkerDrain after;

    private TrinoDrain(Situation situation, Memory memory) {
        this.situation = situation;
        this.memory = memory;
        orders = Orders.of(situation, memory);
        before = memory.trinoDrain();
        after = before;
    }

    /** Runs on every decision, so that whatever ends the wish to shrink ends the drain too. */
    static Staged apply(Situation situation, Memory memory, Draft wish) {
        TrinoDrain drain = new TrinoDrain(situation, memory);
        Draft draft = drain.decide(wish);
        return Staged.of(draft, memory.withTrinoDrain(drain.after));
    }

    /** The memory of a pass that sends nothing, or whose call is refused. A removal that was under way before it goes on. */
    static Memory withoutCall(Memory memory, @Nullable WorkerDrain before) {
        return before != null && before.removing() && before.equals(memory.trinoDrain())
                ? memory
                : memory.withoutDrain();
    }

    private Draft decide(Draft wish) {
        if (before != null
                && before.removing()
                && (wish.reason() == Reason.RESIZE_UNCONFIRMED
                        || situation.cluster().state() == Cluster.State.UNAVAILABLE
                        || (orders.draining() && situation.pools().anyMatch(Pool::draining)))) {
            return whileRemoving(wish, before);
        }
        if (before != null
                && before.workers().isEmpty()
                && situation.now().isBefore(before.since().plus(REST))) {
            Draft rest = before.refused()
                    ? wish.but(
                            Reason.RESIZE_FAILED,
                            "the cloud refused to remove the drained Trino workers, so they are back at work")
                    : wish.but(Reason.NODES_IN_USE, "the last drain of Trino workers did not finish");
            return leaving(wish).isEmpty()
                    ? wish
                    : rest.withNextActionAt(before.since().plus(REST));
        }
        after = null;
        if (!situation.followsTrino()) {
            return wish;
        }
        TrinoLoad trino = situation.snapshot().trino();
        Map<Pool, Integer> leaving = leaving(wish);
        if (trino == null && leaving.isEmpty()) {
            return wish;
        }
        if (trino == null) {
            return wish.but(Reason.STALE_DATA, "Trino could not be read, so its workers cannot be drained");
        }
        if (leaving.isEmpty()) {
            return withoutShrink(wish, trino);
        }
        if (!strays(situation, memory).isEmpty() && memory.drainingWorkers().isEmpty()) {
            return wish.but(
                    Reason.RESIZE_IN_PROGRESS, "first the Trino workers that were left drained go back to work");
        }
        if (leaving.keySet().stream().anyMatch(pool -> !pool.has(Pool.Trait.CHOOSES_NODES))) {
            String why =
                    "the cloud chooses which nodes go, so the cluster shrinks only while no Trino query runs or waits";
            return trino.idle() ? wish : wish.but(Reason.NODES_IN_USE, why);
        }
        return situation.pools().anyMatch(Pool::draining)
                ? wish.but(Reason.RESIZE_IN_PROGRESS, orders.progress())
                : drainThenRemove(wish, trino, leaving);
    }

    private boolean refused() {
        return before != null && before.refused();
    }

    /** Growth would have the cloud choose again which nodes go. So it waits a while, and then takes all of them back. */
    private Draft whileRemoving(Draft wish, WorkerDrain removal) {
        Plan plan = wish.plan();
        boolean takenBack = wish.action() == Action.SCALE_OUT
                && plan != null
                && !situation.now().isBefore(removal.since().plus(SLOW_REMOVAL))
                && situation.managedPools().stream()
                        .filter(managed -> managed.pool().draining())
                        .allMatch(plan::takeBack);
        return takenBack || wish.action() == Action.HOLD
                ? wish
                : wish.but(Reason.RESIZE_IN_PROGRESS, "drained Trino workers are still being removed");
    }

    /** The drained workers of the managed pools that nobody is removing, whatever became of the memory of their drain. */
    static List<String> strays(Situation situation, Memory memory) {
        TrinoLoad trino = situation.snapshot().trino();
        if (trino == null || situation.cluster().offLimits()) {
            return List.of();
        }
        List<String> settled =
                situation.pools().filter(pool -> !pool.draining()).map(Pool::id).toList();
        return ids(trino.workers().stream()
                .filter(worker -> worker.restsOnRequest() && settled.contains(worker.pool()))
                .filter(worker -> !memory.drainingWorkers().contains(worker.id()))
                .toList());
    }

    /** How many running nodes each pool would lose. */
    private Map<Pool, Integer> leaving(Draft wish) {
        Map<String, Integer> targets =
                wish.plan() == null || wish.action() == Action.HOLD || wish.action() == Action.CANCEL_DRAIN
                        ? Map.of()
                        : wish.plan().targets();
        Map<Pool, Integer> leaving = new LinkedHashMap<>();
        for (Pool pool : situation.pools().toList()) {
            leaving.put(pool, pool.inService() - targets.getOrDefault(pool.id(), pool.requested()));
        }
        leaving.values().removeIf(count -> count <= 0);
        return leaving;
    }

    private boolean mayRemove(TrinoLoad.Worker worker) {
        Guards guards = new Guards(situation, memory);
        return situation
                .pools()
                .anyMatch(pool -> pool.id().equals(worker.pool())
                        && guards.placement(pool).mayRemove(worker.id()));
    }

    private boolean ours(TrinoLoad.Worker worker) {
        return before != null && before.workers().contains(worker.id());
    }

    private Draft drainThenRemove(Draft wish, TrinoLoad trino, Map<Pool, Integer> leaving) {
        // A drain that has begun is finished before another begins, or a falling load would put off every removal.
        boolean begun = trino.workers().stream().anyMatch(this::ours)
                && !requireNonNull(before).removing();
        List<TrinoLoad.Worker> chosen = leaving.entrySet().stream()
                .flatMap(pool -> trino.in(pool.getKey().id())
                        .filter(worker ->
                                mayRemove(worker) && (begun ? ours(worker) : CANDIDATES.contains(worker.state())))
                        .sorted(LEAST_BUSY)
                        .limit(pool.getValue()))
                .toList();
        Instant since = begun ? requireNonNull(before).since() : situation.now();
        Instant deadline =
                since.plus(requireNonNullElse(situation.policy().gracefulDecommissionTimeout(), USUAL_DEADLINE));
        List<TrinoLoad.Worker> drained = chosen.stream()
                .filter(worker -> begun && drained(worker, trino, since))
                .toList();
        boolean late = begun && !situation.now().isBefore(deadline);
        if (!drained.isEmpty() && (drained.size() == chosen.size() || late)) {
            return remove(wish, drained);
        }
        if (chosen.isEmpty()) {
            return wish.but(Reason.NODES_IN_USE, "no Trino worker of those pools can be drained now");
        }
        if (late) {
            after = new WorkerDrain(List.of(), situation.now(), false, refused());
            return wish.but(
                    Reason.NODES_IN_USE,
                    "the Trino workers had not drained by " + deadline + ", so they go back to work");
        }
        after = new WorkerDrain(ids(chosen), since, false, refused());
        String why = "first the Trino workers " + String.join(", ", ids(chosen)) + " must drain; " + drained.size()
                + " of " + chosen.size() + " have, and the deadline is " + deadline;
        return wish.but(Reason.RESIZE_IN_PROGRESS, why);
    }

    /**
     * An old worker exits when it has drained, and a supervisor may start it again before that is seen. Once it is shutting
     * down for the second time, it can go at any moment when no query runs.
     */
    private boolean drained(TrinoLoad.Worker worker, TrinoLoad trino, Instant since) {
        boolean restarted = situation.now().minusSeconds(worker.uptimeSeconds()).isAfter(since);
        return worker.state() == TrinoLoad.State.DRAINED
                || worker.state() == TrinoLoad.State.STOPPED
                || (worker.state() == TrinoLoad.State.SHUTTING_DOWN && restarted && trino.idle());
    }

    /** A shutdown cannot be taken back. Such a worker is removed once it has stopped, and a new one is ordered if it is needed. */
    private Draft withoutShrink(Draft wish, TrinoLoad trino) {
        List<TrinoLoad.Worker> lost = trino.workers().stream()
                .filter(worker -> ours(worker)
                        && (worker.state() == TrinoLoad.State.SHUTTING_DOWN
                                || worker.state() == TrinoLoad.State.STOPPED))
                .toList();
        if (before == null || before.removing() || lost.isEmpty()) {
            return wish;
        }
        after = new WorkerDrain(ids(lost), before.since(), false, refused());
        boolean free = wish.action() == Action.HOLD
                && memory.resizes().intent() == null
                && !situation.cluster().offLimits()
                && situation.timetable().frozenUntil().isEmpty()
                && situation.cluster().state() == Cluster.State.RUNNING
                && !orders.booting()
                && new DataQuality(situation, memory).doubt().isEmpty();
        boolean stopped = lost.stream().allMatch(worker -> !worker.answers() && mayRemove(worker));
        String why = "Trino workers that were asked to shut down have stopped";
        return free && stopped ? remove(wish.instead(Action.SCALE_IN, Reason.DEMAND, why), lost) : wish;
    }

    private Draft remove(Draft wish, List<TrinoLoad.Worker> workers) {
        Plan plan = Plan.ofRequested(orders);
        plan.keep(new Guards(situation, memory).keeps(wish.reason() == Reason.ABOVE_MAXIMUM));
        List<Obstacle> obstacles = new ArrayList<>();
        List<String> removed = new ArrayList<>();
        Map<String, Decision.NodeChoice> named = new HashMap<>();
        for (ManagedPool managed : situation.managedPools()) {
            List<String> own = ids(workers.stream()
                    .filter(worker -> worker.pool().equals(managed.id()))
                    .toList());
            int staying = managed.pool().inService();
            plan.shrinkWhile(managed::equals, unused -> !own.isEmpty() && plan.units(managed) > staying - own.size())
                    .ifPresent(obstacles::add);
            List<String> going = own.subList(0, Math.max(0, Math.min(own.size(), staying - plan.units(managed))));
            // Every other worker is protected, so that the cloud cannot take one that was not drained.
            List<String> others = requireNonNull(situation.snapshot().trino())
                    .in(managed.id())
                    .map(TrinoLoad.Worker::id)
                    .filter(id -> !going.contains(id))
                    .toList();
            if (!going.isEmpty()) {
                named.put(managed.id(), new Decision.NodeChoice(going, others));
                removed.addAll(going);
            }
        }
        if (removed.isEmpty()) {
            Obstacle why =
                    obstacles.stream().findFirst().orElse(Obstacle.of(Reason.AT_MINIMUM, "the minimum keeps them"));
            return wish.but(why.reason(), why.detail());
        }
        after = new WorkerDrain(removed, situation.now(), true, false);
        String why =
                "; the Trino workers " + String.join(", ", removed) + " have drained, which leaves " + plan.total();
        return wish.instead(Action.SCALE_IN, wish.reason(), wish.explanation() + why)
                .withPlan(plan)
                .withNextActionAt(null)
                .withNamed(named);
    }

    private static List<String> ids(List<TrinoLoad.Worker> workers) {
        return workers.stream().map(TrinoLoad.Worker::id).toList();
    }
}
