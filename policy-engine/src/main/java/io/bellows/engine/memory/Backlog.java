package io.bellows.engine.memory;

import io.bellows.engine.readings.Checks;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A spell in which work has waited without a break.
 *
 * @param starved absent until the work has waited long and no node could be added
 */
public record Backlog(Instant since, @Nullable Starved starved) {
    /**
     * What stood in the way, and the size that ran at the time.
     *
     * @param lever the flags of {@code bellows warm} that lift the limit. It is empty if none does
     */
    public record Starved(int running, String limits, String lever) {}

    public Backlog {
        Checks.present(since, "since");
    }
}
