package io.bellows.engine.internal.sizing;

import io.bellows.engine.Reason;
import io.bellows.engine.internal.DraftDecision;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A size that a rule or an algorithm stands for. One that may not act now proposes the present size and says why.
 *
 * @param binding whether it competes with the others; a scale-in rule that must wait does not keep another from acting
 */
record Proposal(
        int size,
        Reason reason,
        String explanation,
        boolean binding,
        @Nullable Instant until,
        Duration cooldown,
        @Nullable Instant evidenceAt) {
    static Proposal of(int size, Reason reason, String explanation) {
        return new Proposal(size, reason, explanation, true, null, Duration.ZERO, null);
    }

    static Proposal waiting(int size, Reason reason, String explanation, boolean binding, @Nullable Instant until) {
        return new Proposal(size, reason, explanation, binding, until, Duration.ZERO, null);
    }

    DraftDecision asHold() {
        return DraftDecision.hold(reason, explanation).until(until);
    }
}
