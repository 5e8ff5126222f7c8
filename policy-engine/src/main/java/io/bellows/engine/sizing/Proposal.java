package io.bellows.engine.sizing;

import io.bellows.engine.Reason;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A size that a rule or an algorithm stands for. One that may not act now proposes the present size and says why.
 *
 * @param binding whether it competes with the others; a scale-in rule that must wait does not keep another from acting
 * @param step whether it is a step from the present size, which moves by at least one node, rather than a size to rest at
 * @param need the size that the work needs, before any pacing. Only sizing by load knows one
 */
public record Proposal(
        int size,
        Reason reason,
        String explanation,
        boolean binding,
        @Nullable Instant until,
        Duration cooldown,
        @Nullable Instant evidenceAt,
        boolean step,
        @Nullable Integer need) {
    static Proposal of(int size, Reason reason, String explanation) {
        return new Proposal(size, reason, explanation, true, null, Duration.ZERO, null, false, null);
    }

    static Proposal waiting(int size, Reason reason, String explanation, boolean binding, @Nullable Instant until) {
        return new Proposal(size, reason, explanation, binding, until, Duration.ZERO, null, false, null);
    }

    Proposal needing(int nodes) {
        return new Proposal(size, reason, explanation, binding, until, cooldown, evidenceAt, step, nodes);
    }
}
