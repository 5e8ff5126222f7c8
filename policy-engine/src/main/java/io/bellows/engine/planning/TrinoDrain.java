package io.bellows.engine.planning;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Action;
import io.bellows.engine.Cluster;
import io.bellows.engine.Decision;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.pools.ManagedPool;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.readings.Checks;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.engine.work.DataQuality;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Stands between a wish to shrink and the cloud, because neither cloud drains Trino. It names the workers that should be
 * draining, and lets the shrink through once they have drained. The pass makes the workers match that list.
 */
public final class TrinoDrain {
    private static final Duration USUAL_DEADLINE = Duration.ofHours(1);

    /** After a drain that did not finish, the workers stay in service for this long. */
    private static final Duration REST = Duration.ofMinutes(15);

    /**
     * The workers that should take no new work.
     *
     * @param removing whether the cloud has been asked to remove them, after which none may be taken back
     */
    public record Draining(List<String> workers, Instant since, boolean removing) {
        public Draining {
            workers = Checks.list(workers);
            Checks.present(since, "since");
        }
    }

    private final DecisionContext context;
    private final @Nullable Draining before;

    private TrinoDrain(DecisionContext context) {
        this.context = context;
        this.before = context.memory.trinoDrain;
    }

    /** Runs on every decision, so that whatever ends the wish to shrink ends the drain too. */
    public static Draft apply(DecisionContext context, Draft wish) {
        return new TrinoDrain(context).decide(wish);
    }

    /** The memory of a pass that sends nothing, or whose call is refused. */
    public static WorkingMemory withoutCall(WorkingMemory memory, @Nullable Draining before) {
        WorkingMemory next = memory.copy();
        boolean stillRemoving = before != null && before.removing() && before.equals(memory.trinoDrain);
        next.trinoDrain = stillRemoving
                        || (memory.trinoDrain != null
                                && memory.trinoDrain.workers().isEmpty())
                ? memory.trinoDrain
                : null;
        return next;
    }

    private Draft decide(Draft wish) {
        if (before != null
                && before.removing()
                && (wish.reason() == Reason.RESIZE_UNCONFIRMED
                        || context.cluster.state() == Cluster.State.UNAVAILABLE
                        || (context.draining() && context.pools().anyMatch(Pool::draining)))) {
            // Growth would have the cloud choose again which nodes go, and the drained ones are about to.
            return wish.action() == Action.HOLD
                    ? wish
                    : hold(wish, Reason.RESIZE_IN_PROGRESS, "drained Trino workers are still being removed");
        }
        if (before != null
                && before.workers().isEmpty()
                && context.now.isBefore(before.since().plus(REST))) {
            return leaving(wish).isEmpty()
                    ? wish
                    : hold(wish, Reason.NODES_IN_USE, "the last drain of Trino workers did not finish")
                            .until(before.since().plus(REST));
        }
        context.memory.trinoDrain = null;
        if (!context.policy.readTrino()) {
            return wish;
        }
        TrinoLoad trino = context.snapshot.trino();
        Map<Pool, Integer> leaving = leaving(wish);
        if (trino == null && leaving.isEmpty()) {
            return wish;
        }
        if (trino == null) {
            return hold(wish, Reason.STALE_DATA, "Trino could not be read, so its workers cannot be drained");
        }
        if (leaving.isEmpty()) {
            return withoutShrink(wish, trino);
        }
        if (leaving.keySet().stream().anyMatch(pool -> !pool.has(Pool.Trait.CHOOSES_NODES))) {
            return trino.idle()
                    ? wish
                    : hold(
                            wish,
                            Reason.NODES_IN_USE,
                            "the cloud chooses which nodes go, so the cluster shrinks only while no Trino query runs or waits");
        }
        return context.pools().anyMatch(Pool::draining)
                ? hold(wish, Reason.RESIZE_IN_PROGRESS, context.progress())
                : drainThenRemove(wish, trino, leaving);
    }

    /** How many running nodes each pool would lose. */
    private Map<Pool, Integer> leaving(Draft wish) {
        Map<String, Integer> targets =
                wish.plan() == null || wish.action() == Action.HOLD || wish.action() == Action.CANCEL_DRAIN
                        ? Map.of()
                        : wish.plan().targets();
        Map<Pool, Integer> leaving = new LinkedHashMap<>();
        context.pools()
                .forEach(pool -> leaving.put(
                        pool,
                        Math.min(pool.requested(), pool.running())
                                - targets.getOrDefault(pool.id(), pool.requested())));
        leaving.values().removeIf(count -> count <= 0);
        return leaving;
    }

    private boolean ours(TrinoLoad.Worker worker) {
        return before != null && before.workers().contains(worker.id());
    }

    private Draft drainThenRemove(Draft wish, TrinoLoad trino, Map<Pool, Integer> leaving) {
        // A drain that has begun is finished before another begins, or a falling load would put off every removal.
        boolean begun = trino.workers().stream().anyMatch(this::ours)
                && !requireNonNull(before).removing();
        List<TrinoLoad.Worker> chosen = leaving.entrySet().stream()
                .flatMap(pool -> trino.workers().stream()
                        .filter(worker -> worker.pool().equals(pool.getKey().id())
                                && context.placement(pool.getKey()).mayRemove(worker.id()))
                        .filter(worker -> begun
                                ? ours(worker)
                                : worker.state() == TrinoLoad.State.ACTIVE || worker.state() == TrinoLoad.State.STOPPED)
                        .sorted(Comparator.comparing(TrinoLoad.Worker::answers)
                                .thenComparingDouble(TrinoLoad.Worker::memory)
                                .thenComparingDouble(TrinoLoad.Worker::cpu)
                                .thenComparing(TrinoLoad.Worker::id))
                        .limit(pool.getValue()))
                .toList();
        Instant since = begun ? requireNonNull(before).since() : context.now;
        Instant deadline = since.plus(requireNonNullElse(context.policy.gracefulDecommissionTimeout(), USUAL_DEADLINE));
        List<TrinoLoad.Worker> drained = chosen.stream()
                .filter(worker -> begun && drained(worker, trino, since))
                .toList();
        boolean late = begun && !context.now.isBefore(deadline);
        if (!drained.isEmpty() && (drained.size() == chosen.size() || late)) {
            return remove(wish, drained);
        }
        if (chosen.isEmpty()) {
            return hold(wish, Reason.NODES_IN_USE, "no Trino worker of those pools can be drained now");
        }
        context.memory.trinoDrain =
                late ? new Draining(List.of(), context.now, false) : new Draining(ids(chosen), since, false);
        return late
                ? hold(
                        wish,
                        Reason.NODES_IN_USE,
                        "the Trino workers had not drained by " + deadline + ", so they go back to work")
                : hold(
                        wish,
                        Reason.RESIZE_IN_PROGRESS,
                        "first the Trino workers " + String.join(", ", ids(chosen)) + " must drain; " + drained.size()
                                + " of " + chosen.size() + " have, and the deadline is " + deadline);
    }

    /**
     * An old worker exits when it has drained, and a supervisor may start it again before that is seen. Once it is shutting
     * down for the second time, it can go at any moment when no query runs.
     */
    private boolean drained(TrinoLoad.Worker worker, TrinoLoad trino, Instant since) {
        boolean restarted = context.now.minusSeconds(worker.uptimeSeconds()).isAfter(since);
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
        context.memory.trinoDrain = new Draining(ids(lost), before.since(), false);
        boolean free = wish.action() == Action.HOLD
                && context.memory.intent == null
                && context.cluster.paused() == null
                && context.cluster.nativeAutoscaler() == null
                && context.timetable.frozenUntil().isEmpty()
                && context.cluster.state() == Cluster.State.RUNNING
                && !context.booting()
                && DataQuality.doubt(context).isEmpty();
        List<TrinoLoad.Worker> stopped = lost.stream()
                .filter(worker -> !worker.answers()
                        && context.pools()
                                .anyMatch(pool -> pool.id().equals(worker.pool())
                                        && context.placement(pool).mayRemove(worker.id())))
                .toList();
        return free && stopped.size() == lost.size()
                ? remove(
                        wish.instead(
                                Action.SCALE_IN,
                                Reason.DEMAND,
                                "Trino workers that were asked to shut down have stopped"),
                        stopped)
                : wish;
    }

    private Draft remove(Draft wish, List<TrinoLoad.Worker> workers) {
        Plan plan = Plan.ofRequested(context);
        List<String> removed = new ArrayList<>();
        for (ManagedPool managed : context.managedPools) {
            List<String> own = ids(workers.stream()
                    .filter(worker -> worker.pool().equals(managed.id()))
                    .toList());
            int staying = Math.min(managed.pool().requested(), managed.pool().running());
            plan.shrinkWhile(managed::equals, unused -> !own.isEmpty() && plan.units(managed) > staying - own.size());
            List<String> going = own.subList(0, Math.max(0, Math.min(own.size(), staying - plan.units(managed))));
            // Every other worker is protected, so that the cloud cannot take one that was not drained.
            List<String> others = requireNonNull(context.snapshot.trino()).workers().stream()
                    .filter(worker -> worker.pool().equals(managed.id()) && !going.contains(worker.id()))
                    .map(TrinoLoad.Worker::id)
                    .toList();
            if (!going.isEmpty()) {
                context.named.put(managed.id(), new Decision.NodeChoice(going, others));
                removed.addAll(going);
            }
        }
        if (removed.isEmpty()) {
            return hold(wish, Reason.AT_MINIMUM, "the minimum keeps them");
        }
        context.memory.trinoDrain = new Draining(removed, context.now, true);
        return new Draft(
                Action.SCALE_IN,
                wish.reason(),
                wish.explanation() + "; the Trino workers " + String.join(", ", removed)
                        + " have drained, which leaves " + plan.total(),
                plan,
                null,
                wish.cooldown(),
                wish.evidenceAt(),
                wish.fallbacks());
    }

    private static List<String> ids(List<TrinoLoad.Worker> workers) {
        return workers.stream().map(TrinoLoad.Worker::id).toList();
    }

    private static Draft hold(Draft wish, Reason reason, String why) {
        return wish.instead(Action.HOLD, reason, wish.explanation() + ", but " + why);
    }
}
