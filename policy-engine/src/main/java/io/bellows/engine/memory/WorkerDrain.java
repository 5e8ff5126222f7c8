package io.bellows.engine.memory;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.bellows.engine.readings.Checks;
import java.time.Instant;
import java.util.List;

/**
 * The Trino workers that should take no new work. With none, it marks the end of a drain that did not finish.
 *
 * @param removing whether the cloud has been asked to remove them, after which none may be taken back
 * @param refused whether the cloud has refused the last attempt to remove any
 */
public record WorkerDrain(
        List<String> workers,
        Instant since,
        boolean removing,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean refused) {
    public WorkerDrain {
        workers = Checks.list(workers);
        Checks.present(since, "since");
    }

    public WorkerDrain begunAt(Instant time) {
        return new WorkerDrain(workers, time, removing, refused);
    }
}
