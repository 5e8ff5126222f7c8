package io.bellows.engine.memory;

import io.bellows.engine.readings.Checks;
import java.time.Instant;

/**
 * A pool that failed to deliver, and whose share later pools now carry.
 *
 * @param baseline what the later pools held before they took over
 * @param returning units ordered again from this pool, which do not count as capacity until others make way for them
 */
public record FallbackState(Instant retryAt, int baseline, int returning) {
    public FallbackState {
        Checks.present(retryAt, "retryAt");
    }

    public FallbackState awaiting(int units) {
        return new FallbackState(retryAt, baseline, units);
    }
}
