package io.bellows.engine.planning;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Cluster;
import io.bellows.engine.Memory;
import io.bellows.engine.Outcome;
import io.bellows.engine.Reason;
import io.bellows.engine.Snapshot;
import io.bellows.engine.pools.FleetMarkets;
import io.bellows.engine.pools.Orders;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.protection.NodeTracker;
import io.bellows.engine.tracking.ResizeTracker;
import io.bellows.policy.Policy;
import java.time.Instant;
import java.util.Map;
import java.util.function.Function;

/**
 * The stages of one decision, in order. Where considerations conflict, they rank: what the cloud allows; pause and
 * freeze; bounds; guards on scale-in; proposals.
 */
public final class Stages {
    private Stages() {}

    public static Outcome decide(Policy policy, Snapshot snapshot, Memory before, Instant boundsAt) {
        Situation situation =
                Situation.at(boundsAt, policy, snapshot, before.usedMarkets()).foreseeing(boundsAt, before);
        Staged decided = wish(situation, before).then((wish, memory) -> TrinoDrain.apply(situation, memory, wish));
        return new OutcomeBuilder(situation, decided).build(before);
    }

    private static Staged wish(Situation situation, Memory before) {
        if (situation.cluster().state() == Cluster.State.UNAVAILABLE) {
            String why = requireNonNullElse(situation.cluster().detail(), "the cluster takes no resize");
            return Staged.of(Draft.hold(Reason.CLUSTER_UNAVAILABLE, why), before);
        }
        ResizeTracker.Settlement settled = ResizeTracker.settle(situation, before.resizes());
        return new Staged(
                        settled.hold().map(Draft::hold),
                        Starvation.observe(situation, observed(situation, before.withResizes(settled.resizes()))),
                        settled.notes())
                .or(memory -> Staged.of(new Restraints(situation).hold(), memory))
                .or(memory -> new TakeBack(situation, memory)
                        .ifNeeded()
                        .or(boundsAndFallback(situation, settled.lapsed()))
                        .or(rest -> Sizing.decide(situation, rest)
                                .then((wish, after) -> Bounds.explain(situation, after, wish)))
                        .then((wish, after) -> Staged.of(new Permission(situation, after).of(wish), after)));
    }

    /** Brings the memory up to date, whatever is decided. */
    private static Memory observed(Situation situation, Memory memory) {
        return IdleApplications.observe(situation, NodeTracker.observe(situation, memory))
                .withFloors(Orders.of(situation, memory).floorsSeen())
                .withUsedMarkets(FleetMarkets.used(situation.snapshot().pools(), memory.usedMarkets()))
                // What demand once concluded must not loosen a guard under a policy that no longer uses it.
                .withExperience(
                        situation.policy().demand() == null
                                ? memory.experience().withStall(null)
                                : memory.experience());
    }

    /**
     * Bounds come first, unless it is a fleet's own timeout that has taken the cluster below them: the same order would
     * fail again. A cluster that is above its maximum is brought down first in any case.
     */
    private static Function<Memory, Staged> boundsAndFallback(Situation situation, Map<String, Integer> lapsed) {
        Function<Memory, Staged> bounds = memory -> Bounds.restore(situation, memory);
        Function<Memory, Staged> fallback = memory -> PoolFallback.route(situation, memory, lapsed);
        return memory -> lapsed.isEmpty()
                        || Plan.ofRequested(Orders.of(situation, memory)).total() > situation.max()
                ? bounds.apply(memory).or(fallback)
                : fallback.apply(memory).or(bounds);
    }
}
