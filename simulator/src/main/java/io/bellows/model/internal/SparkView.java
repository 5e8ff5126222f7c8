package io.bellows.model.internal;

import io.bellows.engine.SparkApplication;
import io.bellows.model.Worker;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * What a running application's driver would say of it.
 *
 * @param stages every stage of its running queries
 * @param executors the running tasks of its executors, by their nodes
 */
public record SparkView(
        String id,
        Instant started,
        int executorCores,
        int executorMemoryMb,
        List<Stage> stages,
        Map<Worker, Integer> executors) {
    /** Each task of the model leaves this much. */
    public static final int OUTPUT_MB = 128;

    /** A stage, whether it can run now, and how many of its tasks have left their output on each node. */
    public record Stage(SparkApplication.Stage tasks, boolean active, Map<Worker, Integer> outputs) {}
}
