package io.bellows.engine.readings;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;

/**
 * A minimum size that expires.
 *
 * @param why who asked for it, and for what
 */
public record WarmFloor(int min, Instant until, String why) {
    public WarmFloor {
        Checks.present(until, "until");
        why = requireNonNullElse(why, "");
    }
}
