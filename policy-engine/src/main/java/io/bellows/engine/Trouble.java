package io.bellows.engine;

import io.bellows.engine.planning.DecisionContext;
import io.bellows.engine.planning.Draft;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.protection.Guards;
import io.bellows.engine.tracking.ResizeTracker;
import io.bellows.engine.work.DataQuality;
import io.bellows.policy.Coded;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** The conditions that a cluster can be in. Each shows at once, and is announced when it has lasted its time. */
public enum Trouble implements Coded {
    BLIND(10, "Bellows cannot trust what it sees, so it will not shrink the cluster and may miss a backlog"),
    FAILING(10, "Bellows cannot scale the cluster"),
    STUCK(5, "a resize is past its deadline, or the cluster needs repair"),
    AT_MAXIMUM(30, "the cluster is as large as its policy allows, and work is waiting"),
    FALLBACK(30, "a preferred pool cannot deliver, so another stands in for it"),
    CONTESTED(5, "something else keeps resizing the cluster"),
    SICK_NODES(15, "some nodes run but can do no work");

    public final int minutes;
    public final String meaning;

    Trouble(int minutes, String meaning) {
        this.minutes = minutes;
        this.meaning = meaning;
    }

    public static List<String> of(DecisionContext context, Draft draft) {
        return Arrays.stream(values())
                .filter(trouble -> trouble.holds(context, draft))
                .map(Trouble::code)
                .toList();
    }

    private boolean holds(DecisionContext context, Draft draft) {
        boolean running = context.cluster.state() != Cluster.State.UNAVAILABLE;
        return switch (this) {
            case BLIND ->
                running
                        && (DataQuality.blind(context)
                                || context.memory.protection().blind(context.snapshot));
            case FAILING ->
                Set.of(Reason.RESIZE_FAILED, Reason.NO_MANAGED_POOLS, Reason.NODE_SIZE_UNKNOWN)
                        .contains(draft.reason());
            case STUCK -> context.stuck();
            case AT_MAXIMUM ->
                running
                        && (draft.reason() == Reason.AT_MAXIMUM
                                || new Plan(context).requested() >= context.timetable.max())
                        && Guards.backlog(context).isPresent();
            case FALLBACK -> !context.memory.fallbacks.isEmpty() || draft.action() == Action.REROUTE;
            case CONTESTED -> ResizeTracker.contested(context.memory);
            case SICK_NODES -> context.health.sick() > 0;
        };
    }
}
