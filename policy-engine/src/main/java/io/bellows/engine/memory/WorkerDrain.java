package io.bellows.engine.memory;

import io.bellows.engine.readings.Checks;
import java.time.Instant;
import java.util.List;

/**
 * The Trino workers that should take no new work. With none, it marks the end of a drain that did not finish.
 *
 * @param removing whether the cloud has been asked to remove them, after which none may be taken back
 */
public record WorkerDrain(List<String> workers, Instant since, boolean removing) {
    public WorkerDrain {
        workers = Checks.list(workers);
        Checks.present(since, "since");
    }
}
