package io.bellows.engine.planning;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.bellows.engine.Action;
import io.bellows.engine.Cluster;
import io.bellows.engine.Intent;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.pools.FleetMarkets;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.pools.PoolFloors;
import io.bellows.engine.protection.Guards;
import io.bellows.engine.sizing.DemandProposer;
import io.bellows.engine.tracking.ResizeTracker;
import io.bellows.policy.PoolChoice;
import java.util.Map;
import java.util.Optional;

/**
 * The stages of one decision, in order. Where considerations conflict, they rank: what the cloud allows; pause and
 * freeze; bounds; guards on scale-in; proposals.
 */
public final class Stages {
    private final DecisionContext context;

    public Stages(DecisionContext context) {
        this.context = context;
    }

    public Draft run() {
        return TrinoDrain.apply(context, wish());
    }

    private Draft wish() {
        if (context.cluster.state() == Cluster.State.UNAVAILABLE) {
            return Draft.hold(
                    Reason.CLUSTER_UNAVAILABLE,
                    requireNonNullElse(context.cluster.detail(), "the cluster takes no resize"));
        }
        // These bring the memory up to date, whatever is decided.
        ResizeTracker resizes = new ResizeTracker(context);
        Optional<Draft> unsettled = resizes.settle();
        Guards.observe(context);
        PoolFloors.observe(context);
        FleetMarkets.observe(context);
        DemandProposer.forgetIfUnused(context);
        return unsettled
                .or(this::restraint)
                .or(this::unmanageable)
                .orElseGet(() -> permitted(TakeBack.ifNeeded(context)
                        .or(() -> resize(resizes.lapsed))
                        .orElseGet(() -> Sizing.decide(context))));
    }

    /**
     * Bounds come first, unless it is a fleet's own timeout that has taken the cluster below them: the same order would
     * fail again. A cluster that is above its maximum is brought down first in any case.
     */
    private Optional<Draft> resize(Map<String, Integer> lapsed) {
        return lapsed.isEmpty() || Plan.ofRequested(context).total() > context.timetable.max()
                ? Bounds.restore(context).or(() -> PoolFallback.route(context, lapsed))
                : PoolFallback.route(context, lapsed).or(() -> Bounds.restore(context));
    }

    private Optional<Draft> restraint() {
        return Optional.ofNullable(context.cluster.paused())
                .map(why -> Draft.hold(Reason.PAUSED, why))
                .or(() -> context.timetable
                        .frozenUntil()
                        .map(end -> Draft.hold(Reason.FROZEN, "a freeze window is open")
                                .until(end)));
    }

    private Optional<Draft> unmanageable() {
        if (context.managedPools.isEmpty()) {
            String fixed = context.snapshot.pools().stream()
                    .filter(pool -> pool.has(Pool.Trait.FIXED))
                    .map(pool -> "; " + pool.id() + " must not be resized")
                    .collect(joining());
            return Optional.of(Draft.hold(
                    Reason.NO_MANAGED_POOLS,
                    "no pool matches the policy's choice ("
                            + context.policy.pools().stream()
                                    .map(PoolChoice::label)
                                    .collect(joining(", ")) + ")" + fixed
                            + "; add a task pool, or name another under 'pools'"));
        }
        return context.managedPools.stream()
                .filter(managed -> managed.cost() == 0)
                .findFirst()
                .map(managed -> Draft.hold(
                        Reason.NODE_SIZE_UNKNOWN,
                        "the bounds count vCPUs, and those of " + managed.id()
                                + " are not known; add nodeVcores to its entry under 'pools'"));
    }

    /** Holds a wish against what the cloud allows now. */
    private Draft permitted(Draft wish) {
        boolean holds = wish.action() == Action.HOLD;
        if (context.cluster.nativeAutoscaler() != null) {
            return wish.instead(
                    Action.HOLD,
                    Reason.NATIVE_AUTOSCALER,
                    context.cluster.nativeAutoscaler() + " scales this cluster; left to itself, Bellows would "
                            + (holds ? "hold" : "act") + ": " + wish.explanation());
        }
        if (holds && drainWaitsForNothing()) {
            return wish.instead(
                    Action.CANCEL_DRAIN,
                    Reason.DEMAND,
                    "the draining nodes hold nothing that a job needs, but the drain waits for applications that stay open,"
                            + " so it is cancelled to make way for a short one");
        }
        if (holds && context.stuck()) {
            return wish.instead(
                    Action.HOLD, Reason.RESIZE_STUCK, "a resize is past its deadline: " + context.progress());
        }
        if (holds || context.cluster.state() == Cluster.State.RUNNING) {
            return wish;
        }
        // One busy node can hold a drain open for hours.
        // Demand then ends its own drain, to begin a larger one on the next pass.
        boolean deepens = wish.reason() == Reason.DEMAND
                && context.cluster.canCancelDrain()
                && context.memory.intent != null
                && context.memory.intent.action() == Action.SCALE_IN;
        if ((wish.action() != Action.SCALE_OUT && !deepens) || context.pools().noneMatch(Pool::draining)) {
            return wish.instead(
                    Action.HOLD,
                    Reason.CLUSTER_UPDATING,
                    wish.explanation() + ", but "
                            + requireNonNullElse(context.cluster.detail(), "the cluster is updating"));
        }
        return context.cluster.canCancelDrain()
                ? wish.instead(
                        Action.CANCEL_DRAIN,
                        wish.reason(),
                        wish.explanation() + ", so the drain is cancelled"
                                + (wish.action() == Action.SCALE_IN ? " to make way for a larger one" : ""))
                : wish.instead(
                        Action.HOLD,
                        Reason.DRAIN_BLOCKS_GROWTH,
                        wish.explanation() + ", but " + context.progress() + " and this cluster cannot cancel a drain");
    }

    private boolean drainWaitsForNothing() {
        Intent drain = context.memory.intent;
        return context.cluster.canCancelDrain()
                && context.policy.demand() != null
                && context.policy.gracefulDecommissionTimeout() == null
                && drain != null
                && drain.drainTimeout() != null
                && drain.drainTimeout().compareTo(OutcomeBuilder.SHORT_DRAIN) > 0
                && context.pools().anyMatch(Pool::draining)
                && context.pools()
                        .filter(Pool::draining)
                        .allMatch(pool -> context.placement(pool).onlySpentNodesLeave(pool.requested()));
    }
}
