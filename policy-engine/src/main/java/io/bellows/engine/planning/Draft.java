package io.bellows.engine.planning;

import io.bellows.engine.Action;
import io.bellows.engine.Decision;
import io.bellows.engine.Reason;
import io.bellows.engine.memory.FallbackState;
import io.bellows.engine.pools.Obstacle;
import io.bellows.engine.pools.Plan;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A stage's answer, before it is written out as a {@link Decision}.
 *
 * @param evidenceAt the datapoint on which a rule fired
 * @param fallbacks what the pools' fallback states become once the cloud shows the resize
 * @param named the nodes that a stage has settled on removing, by pool. They take the place of any other choice
 * @param need the size that the work needs, within the bounds, whatever holds the cluster where it is
 */
@RecordBuilder
record Draft(
        Action action,
        Reason reason,
        String explanation,
        @Nullable Plan plan,
        @Nullable Instant nextActionAt,
        Duration cooldown,
        @Nullable Instant evidenceAt,
        @Nullable Map<String, FallbackState> fallbacks,
        Map<String, Decision.NodeChoice> named,
        List<Decision.Step> steps,
        @Nullable Integer need)
        implements DraftBuilder.With {
    static Draft hold(Reason reason, String explanation) {
        return new Draft(
                Action.HOLD, reason, explanation, null, null, Duration.ZERO, null, null, Map.of(), List.of(), null);
    }

    static Draft hold(Obstacle obstacle) {
        return hold(obstacle.reason(), obstacle.detail()).withNextActionAt(obstacle.until());
    }

    static Draft resize(Reason reason, String explanation, Plan plan) {
        return hold(reason, explanation + "; " + plan.startingTotal() + " → " + plan.totalInWords())
                .withAction(plan.total() > plan.startingTotal() ? Action.SCALE_OUT : Action.SCALE_IN)
                .withPlan(plan);
    }

    static Draft fallback(
            Action action, Reason reason, String explanation, Plan plan, Map<String, FallbackState> fallbacks) {
        return hold(reason, explanation).withAction(action).withPlan(plan).withFallbacks(fallbacks);
    }

    /** The same wish, answered with another action. */
    Draft instead(Action other, Reason why, String because) {
        return withAction(other).withReason(why).withExplanation(because);
    }

    /** The same wish, which something holds back. */
    Draft but(Reason why, String because) {
        return instead(Action.HOLD, why, explanation + ", but " + because);
    }
}
