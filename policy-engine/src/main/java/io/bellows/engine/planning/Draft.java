package io.bellows.engine.planning;

import io.bellows.engine.Action;
import io.bellows.engine.Decision;
import io.bellows.engine.Reason;
import io.bellows.engine.memory.FallbackState;
import io.bellows.engine.pools.Plan;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A stage's answer, before the cloud's constraints are applied and it is written out as a {@link Decision}. */
@RecordBuilder
public record Draft(
        Action action,
        Reason reason,
        String explanation,
        @Nullable Plan plan,
        @Nullable Instant nextActionAt,
        Duration cooldown,
        @Nullable Instant evidenceAt,
        @Nullable Map<String, FallbackState> fallbacks)
        implements DraftBuilder.With {
    public static Draft hold(Reason reason, String explanation) {
        return new Draft(Action.HOLD, reason, explanation, null, null, Duration.ZERO, null, null);
    }

    public static Draft resize(Reason reason, String explanation, Plan plan) {
        Action action = plan.total() > plan.startingTotal() ? Action.SCALE_OUT : Action.SCALE_IN;
        return new Draft(
                action,
                reason,
                explanation + "; " + plan.startingTotal() + " → " + plan.total(),
                plan,
                null,
                Duration.ZERO,
                null,
                null);
    }

    public Draft until(@Nullable Instant time) {
        return withNextActionAt(time);
    }

    public Draft byRule(Duration rest, @Nullable Instant datapoint) {
        return withCooldown(rest).withEvidenceAt(datapoint);
    }

    /** The same wish, answered with another action. */
    public Draft instead(Action other, Reason why, String because) {
        return withAction(other).withReason(why).withExplanation(because);
    }

    public static Draft fallback(
            Action action, Reason reason, String explanation, Plan plan, Map<String, FallbackState> fallbacks) {
        return new Draft(action, reason, explanation, plan, null, Duration.ZERO, null, fallbacks);
    }
}
