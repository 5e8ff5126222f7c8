package io.bellows.engine.planning;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Action;
import io.bellows.engine.Cluster;
import io.bellows.engine.Decision;
import io.bellows.engine.Intent;
import io.bellows.engine.Memory;
import io.bellows.engine.Outcome;
import io.bellows.engine.Pool;
import io.bellows.engine.Trouble;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.tracking.ResizeTracker;
import io.bellows.engine.work.DataQuality;
import io.bellows.policy.Market;
import io.bellows.policy.Policy;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Writes a draft out: the decision, the terms of its call, and the intent to save before making it. */
public final class OutcomeBuilder {
    private static final Duration USUAL_DRAIN = Duration.ofHours(1);

    /** For nodes that hold nothing, where a longer drain would wait for an application that stays open all day. */
    public static final Duration SHORT_DRAIN = Duration.ofSeconds(30);

    private final DecisionContext context;
    private final Draft draft;
    private final Plan present;
    private final Plan plan;
    private final Map<String, Integer> targets;

    public OutcomeBuilder(DecisionContext context, Draft draft) {
        this.context = context;
        this.draft = draft;
        present = new Plan(context);
        plan = requireNonNullElse(draft.plan(), present);
        targets = switch (draft.action()) {
            case HOLD -> Map.of();
            case CANCEL_DRAIN ->
                context.pools()
                        .filter(Pool::draining)
                        .collect(Collectors.toMap(Pool::id, Pool::running, Math::max, LinkedHashMap::new));
            case SCALE_OUT, SCALE_IN, REROUTE -> plan.targets();
        };
    }

    /** {@code seal} makes the public, opaque form of a memory. */
    public Outcome build(Function<WorkingMemory, Memory> seal) {
        Duration drain = drainTimeout();
        Decision decision = decision(drain);
        Memory withoutCall = seal.apply(TrinoDrain.withoutCall(context.memory, context.trinoDrainBefore));
        if (!decision.acts()) {
            return new Outcome(decision, seal.apply(context.memory), withoutCall, drain);
        }
        Intent intent = new Intent(
                draft.action(),
                targets,
                context.now,
                cooldown(),
                draft.action() == Action.SCALE_IN ? drain : null,
                draft.evidenceAt(),
                draft.fallbacks());
        return new Outcome(decision, seal.apply(ResizeTracker.beforeCall(context.memory, intent)), withoutCall, drain);
    }

    private Decision decision(Duration drain) {
        List<Pool> draining = context.pools().filter(this::drains).toList();
        draining.forEach(pool -> pool.drainCaveat().ifPresent(context.notes::add));
        if (draft.action() == Action.SCALE_OUT
                && context.pools().anyMatch(pool -> pool.has(Pool.Trait.UNTIMED_DRAIN) && pool.draining())) {
            context.notes.add(
                    "EMR runs a fleet's resizes in sequence, so growth of a draining fleet may wait for the drain");
        }
        Map<String, Decision.NodeChoice> nodes = draft.action() == Action.REROUTE || !context.named.isEmpty()
                ? new TreeMap<>(context.named)
                : choose(draining);
        if (context.policy.sizesByLoad() || !context.policy.allRules().isEmpty()) {
            DataQuality.doubt(context)
                    .filter(doubt -> context.cluster.state() != Cluster.State.UNAVAILABLE
                            && !draft.explanation().contains(doubt))
                    .ifPresent(doubt -> context.notes.add("In doubt: " + doubt));
        }
        Instant next = draft.nextActionAt();
        return new Decision(
                context.now,
                context.cluster.id(),
                draft.action(),
                draft.reason(),
                targets,
                draining.isEmpty() ? null : drain.toSeconds(),
                draft.explanation() + onDemandBought() + (next == null ? "" : "; may act again at " + next),
                next,
                new Decision.Sizes(
                        present.requested(),
                        present.running(),
                        plan.requested(),
                        context.timetable.min(),
                        context.timetable.max(),
                        context.stuck() || draft.action() == Action.REROUTE),
                nodes,
                context.steps,
                List.copyOf(context.notes),
                Trouble.of(context, draft));
    }

    /** The nodes to name in the shrink of each pool that takes names. */
    private Map<String, Decision.NodeChoice> choose(List<Pool> shrinking) {
        Map<String, Decision.NodeChoice> choices = new LinkedHashMap<>();
        if (context.snapshot.nodes() == null && !shrinking.isEmpty()) {
            context.notes.add("Where application masters run is not known, so the cloud chooses the nodes");
            return choices;
        }
        // A Trino worker that is not leaving already has to be drained before it may be named.
        shrinking.stream()
                .filter(pool -> pool.has(Pool.Trait.CHOOSES_NODES))
                .forEach(pool -> choices.put(
                        pool.id(),
                        context.placement(pool)
                                .choose(
                                        targets.getOrDefault(pool.id(), pool.requested()),
                                        context.policy.readTrino())));
        return choices;
    }

    /** The dearer market is never bought in silence. */
    private String onDemandBought() {
        int units = context.pools()
                .filter(pool -> pool.market() == Market.ON_DEMAND)
                .mapToInt(pool -> targets.getOrDefault(pool.id(), 0) - Math.max(pool.requested(), pool.running()))
                .filter(added -> added > 0)
                .sum();
        return units == 0 ? "" : ", which buys " + units + " at the on-demand price";
    }

    /** A pool that grows but stays below its running size goes on draining, and its nodes must be chosen again. */
    private boolean drains(Pool pool) {
        Integer target = targets.get(pool.id());
        return target != null && (target < pool.requested() || (pool.draining() && target < pool.running()));
    }

    private Duration drainTimeout() {
        if (context.pools()
                .anyMatch(pool -> targets.containsKey(pool.id()) && pool.has(Pool.Trait.IMMEDIATE_REMOVAL))) {
            return Duration.ZERO;
        }
        if (context.policy.gracefulDecommissionTimeout() == null && onlySpentNodesLeave()) {
            return SHORT_DRAIN;
        }
        boolean reversible = context.cluster.canCancelDrain() || context.cluster.canOverrideResize();
        return requireNonNullElse(
                context.policy.gracefulDecommissionTimeout(),
                context.policy.demand() != null && reversible ? Policy.LONGEST_DRAIN : USUAL_DRAIN);
    }

    private boolean onlySpentNodesLeave() {
        return draft.action() == Action.SCALE_IN
                && context.cluster.drainWaitsFor() == Cluster.DrainWaitsFor.APPLICATIONS
                && context.pools()
                        .filter(this::drains)
                        .allMatch(pool -> context.placement(pool)
                                .onlySpentNodesLeave(targets.getOrDefault(pool.id(), pool.requested())));
    }

    /** A resize that extends an unfinished one inherits its cooldown. */
    private Duration cooldown() {
        Intent unfinished = context.memory.intent;
        return unfinished == null || unfinished.action() != draft.action()
                ? draft.cooldown()
                : Collections.max(List.of(unfinished.cooldown(), draft.cooldown()));
    }
}
