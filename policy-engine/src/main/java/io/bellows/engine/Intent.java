package io.bellows.engine;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.bellows.engine.memory.FallbackState;
import io.bellows.engine.readings.Checks;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is remembered of a resize in flight.
 *
 * @param evidenceAt the datapoint on which a rule fired
 * @param fallbacks what the pools' fallback states become once the cloud shows the resize
 */
public record Intent(
        Action action,
        Map<String, Integer> targets,
        Instant at,
        Duration cooldown,
        @Nullable Duration drainTimeout,
        @Nullable Instant evidenceAt,
        @JsonProperty("detours") @Nullable Map<String, FallbackState> fallbacks) {
    /** For nodes that were just seen to be free. It lasts past the next pass, which ends it if work has landed there. */
    public static final Duration SHORT_DRAIN = Duration.ofSeconds(150);

    /** Longer than a function may run, so that no call made for this resize can still be on its way after it. */
    private static final Duration LEASE = Duration.ofMinutes(5);

    public Intent {
        Checks.that(
                Stream.of(action, targets, at, cooldown).allMatch(Objects::nonNull)
                        && !new ArrayList<>(targets.values()).contains(null),
                "the intent is incomplete");
    }

    public boolean drainsBriefly() {
        return drainTimeout != null && drainTimeout.compareTo(SHORT_DRAIN) <= 0;
    }

    /** Until then, no other resize is decided unless this one shows. */
    public Instant leaseEnd() {
        return at.plus(LEASE);
    }
}
