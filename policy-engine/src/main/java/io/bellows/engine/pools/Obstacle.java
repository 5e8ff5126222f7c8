package io.bellows.engine.pools;

import io.bellows.engine.Reason;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What stops a change.
 *
 * @param until when it ends, if that is known
 */
public record Obstacle(
        Reason reason, String detail, @Nullable Instant until) {
    public static Obstacle of(Reason reason, String detail) {
        return new Obstacle(reason, detail, null);
    }
}
