package io.bellows.engine.planning;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.bellows.engine.Action;
import io.bellows.engine.Cluster;
import io.bellows.engine.Decision;
import io.bellows.engine.Intent;
import io.bellows.engine.Memory;
import io.bellows.engine.Outcome;
import io.bellows.engine.Pool;
import io.bellows.engine.pools.Orders;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.protection.Guards;
import io.bellows.engine.work.DataQuality;
import io.bellows.policy.Market;
import io.bellows.policy.Metrics;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Writes a draft out: the decision, the terms of its call, and the intent to save before making it. */
final class OutcomeBuilder {
    private final Situation situation;
    private final Memory memory;
    private final Orders orders;
    private final Guards guards;
    private final Set<String> notes = new LinkedHashSet<>();
    private final Draft draft;
    private final Plan present;
    private final Plan plan;
    private final Map<String, Integer> targets;

    OutcomeBuilder(Situation situation, Staged decided) {
        this.situation = situation;
        memory = decided.memory();
        draft = decided.draft().orElseThrow();
        orders = Orders.of(situation, memory);
        guards = new Guards(situation, memory);
        noteWhatWasSeen();
        notes.addAll(decided.notes());
        present = new Plan(orders);
        plan = requireNonNullElse(draft.plan(), present);
        targets = switch (draft.action()) {
            case HOLD -> Map.of();
            case CANCEL_DRAIN ->
                situation
                        .pools()
                        .filter(Pool::draining)
                        .collect(Collectors.toMap(Pool::id, Pool::running, Math::max, LinkedHashMap::new));
            case SCALE_OUT, SCALE_IN, REROUTE -> plan.targets();
        };
    }

    private void noteWhatWasSeen() {
        Starvation.note(situation, memory).ifPresent(notes::add);
        notes.addAll(situation.snapshot().notes());
        IdleApplications.note(situation, memory).ifPresent(notes::add);
        situation.health().finding().ifPresent(notes::add);
        situation
                .snapshot()
                .eachApplication()
                .filter(application -> application.steady() != null)
                .limit(3)
                .forEach(application ->
                        notes.add(application.id() + " is steady load, because " + application.steady()));
        Optional.ofNullable(situation.snapshot().warm())
                .filter(warm -> warm.min() > 0 && situation.now().isBefore(warm.until()))
                .ifPresent(warm -> notes.add("The cluster is kept warm at " + Math.min(warm.min(), situation.max())
                        + " until " + warm.until() + warm.why()));
        situation
                .timetable()
                .raises()
                .forEach(raise -> notes.add(
                        "An operator has raised " + raise.raised() + " until " + raise.until() + raise.why()));
    }

    Outcome build(Memory before) {
        Duration drain = drainTimeout();
        Decision decision = decision(drain);
        Memory withoutCall = TrinoDrain.withoutCall(memory, before.trinoDrain());
        List<String> strays = TrinoDrain.strays(situation, memory);
        if (!decision.acts()) {
            return new Outcome(decision, memory, withoutCall, drain, strays);
        }
        Duration timeout = draft.action() == Action.SCALE_IN ? drain : null;
        Intent intent = new Intent(
                draft.action(), targets, situation.now(), cooldown(), timeout, draft.evidenceAt(), draft.fallbacks());
        return new Outcome(
                decision, memory.withResizes(memory.resizes().withIntent(intent)), withoutCall, drain, strays);
    }

    private Decision decision(Duration drain) {
        List<Pool> draining = situation.pools().filter(this::drains).toList();
        draining.forEach(pool -> pool.drainCaveat().ifPresent(notes::add));
        if (situation.policy().gracefulDecommissionTimeout() != null
                && draining.stream().anyMatch(pool -> pool.drainCaveat().isEmpty())) {
            notes.add(
                    "The policy's gracefulDecommissionTimeout ends any task or driver that still runs on these nodes at "
                            + situation.now().plus(drain));
        }
        if (draft.action() == Action.SCALE_OUT
                && situation.pools().anyMatch(pool -> pool.has(Pool.Trait.UNTIMED_DRAIN) && pool.draining())) {
            notes.add("EMR runs a fleet's resizes in sequence, so growth of a draining fleet may wait for the drain");
        }
        Map<String, Decision.NodeChoice> nodes =
                draft.named().isEmpty() ? choose(draining) : new TreeMap<>(draft.named());
        if (situation.policy().sizesByLoad() || !situation.policy().allRules().isEmpty()) {
            new DataQuality(situation, memory)
                    .doubt()
                    .filter(doubt -> situation.cluster().state() != Cluster.State.UNAVAILABLE
                            && !draft.explanation().contains(doubt))
                    .ifPresent(doubt -> notes.add("In doubt: " + doubt));
        }
        List<String> conditions = new Conditions(situation, memory, draft).codes();
        Instant next = draft.nextActionAt();
        return new Decision(
                situation.now(),
                situation.cluster().id(),
                draft.action(),
                draft.reason(),
                targets,
                draining.isEmpty() ? null : drain.toSeconds(),
                draft.explanation() + onDemandBought() + (next == null ? "" : "; may act again at " + next),
                next,
                sizes(),
                nodes,
                draft.steps(),
                List.copyOf(notes),
                conditions);
    }

    private Decision.Sizes sizes() {
        Integer need = situation.cluster().onlyWatched() ? draft.need() : null;
        int wanted = requireNonNullElse(need, plan.requested());
        boolean stuck = orders.stuck() && draft.action() != Action.REROUTE;
        Long waiting =
                situation.figure(Metrics.CONTAINERS_PENDING).map(Math::round).orElse(null);
        return new Decision.Sizes(
                present.requested(), present.running(), wanted, situation.min(), situation.max(), stuck, waiting);
    }

    /** The nodes to name for each pool that takes names. An order that is withdrawn needs them too, since its nodes may arrive before the call. */
    private Map<String, Decision.NodeChoice> choose(List<Pool> shrinking) {
        Map<String, Decision.NodeChoice> choices = new LinkedHashMap<>();
        if (situation.snapshot().nodes() == null
                && shrinking.stream().anyMatch(pool -> target(pool) < pool.running())) {
            notes.add("Where application masters run is not known, so the cloud chooses the nodes");
        }
        // A Trino worker that is not leaving already has to be drained before it may be named.
        for (Pool pool : shrinking) {
            if (pool.has(Pool.Trait.CHOOSES_NODES)) {
                choices.put(pool.id(), guards.placement(pool).choose(target(pool), situation.followsTrino()));
            }
        }
        choices.values().removeIf(Decision.NodeChoice.NONE::equals);
        return choices;
    }

    private int target(Pool pool) {
        return targets.getOrDefault(pool.id(), pool.requested());
    }

    /** The dearer market is never bought in silence. */
    private String onDemandBought() {
        int units = situation
                .pools()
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
        if (situation
                .pools()
                .anyMatch(pool -> targets.containsKey(pool.id()) && pool.has(Pool.Trait.IMMEDIATE_REMOVAL))) {
            return Duration.ZERO;
        }
        return requireNonNullElseGet(
                situation.policy().gracefulDecommissionTimeout(),
                () -> onlySpentNodesLeave()
                        ? Intent.SHORT_DRAIN
                        : situation.cluster().usualDrain());
    }

    /** A longer drain of such nodes would wait for an application that stays open all day. */
    private boolean onlySpentNodesLeave() {
        return draft.action() == Action.SCALE_IN
                && situation.cluster().canTakeBack()
                && situation.cluster().drainWaitsFor() == Cluster.DrainWaitsFor.APPLICATIONS
                && guards.onlySpentNodesLeave(
                        situation.pools().filter(this::drains).toList(), targets);
    }

    /** A resize that extends an unfinished one inherits its cooldown. */
    private Duration cooldown() {
        Intent unfinished = memory.resizes().intent();
        return unfinished == null || unfinished.action() != draft.action()
                ? draft.cooldown()
                : Collections.max(List.of(unfinished.cooldown(), draft.cooldown()));
    }
}
