package io.bellows.simulator.run;

import java.time.Duration;
import java.time.Instant;

/** A scaler other than Bellows, which acts on the model directly. */
public interface Baseline {
    Duration INTERVAL = Duration.ofSeconds(10);

    /** Is called every {@link #INTERVAL}. True if it has resized the cluster. */
    boolean look(Instant now);
}
