package io.bellows.engine.readings;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;

/**
 * A minimum size that expires.
 *
 * @param why who asked for it, and for what
 */
public record WarmFloor(int min, Instant until, String why) {
    public static final Duration LONGEST = Duration.ofHours(24);

    public WarmFloor {
        Checks.present(until, "until");
        why = requireNonNullElse(why, "");
    }
}
