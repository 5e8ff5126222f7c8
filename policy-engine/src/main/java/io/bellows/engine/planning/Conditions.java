package io.bellows.engine.planning;

import io.bellows.engine.Action;
import io.bellows.engine.Cluster;
import io.bellows.engine.Memory;
import io.bellows.engine.Reason;
import io.bellows.engine.Trouble;
import io.bellows.engine.pools.Orders;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.protection.NodeTracker;
import io.bellows.engine.readings.SourceState;
import io.bellows.engine.work.DataQuality;
import io.bellows.policy.Source;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** What is wrong with a cluster, once its decision is made. */
record Conditions(Situation situation, Memory memory, Draft draft) {
    List<String> codes() {
        return Arrays.stream(Trouble.values())
                .filter(this::holds)
                .map(Trouble::code)
                .toList();
    }

    private boolean holds(Trouble trouble) {
        boolean running = situation.cluster().state() != Cluster.State.UNAVAILABLE;
        Orders orders = Orders.of(situation, memory);
        DataQuality quality = new DataQuality(situation, memory);
        return switch (trouble) {
            case BLIND ->
                running
                        && (quality.blind()
                                || NodeTracker.blind(
                                        situation.snapshot(),
                                        memory.protection().keeps()));
            case FAILING ->
                Set.of(Reason.RESIZE_FAILED, Reason.NO_MANAGED_POOLS, Reason.NODE_SIZE_UNKNOWN)
                                .contains(draft.reason())
                        || (memory.trinoDrain() != null && memory.trinoDrain().refused());
            // An unmet order that starves the work is one trouble, not two.
            case STUCK -> orders.stuck() && draft.action() != Action.REROUTE && (!running || !Starvation.holds(memory));
            case AT_MAXIMUM ->
                running
                        && (draft.reason() == Reason.AT_MAXIMUM || new Plan(orders).requested() >= situation.max())
                        && quality.backlog().isPresent();
            case FALLBACK -> !memory.resizes().fallbacks().isEmpty() || draft.action() == Action.REROUTE;
            case CONTESTED -> memory.resizes().contested();
            case SICK_NODES -> situation.health().sick() + quality.deadWorkers() > 0;
            case STARVED -> running && Starvation.holds(memory);
            case DEGRADED ->
                running
                        && Arrays.stream(Source.values())
                                .anyMatch(source -> situation.source(source) == SourceState.LOST);
        };
    }
}
