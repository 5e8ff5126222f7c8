package io.bellows.engine.readings;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A running Spark application, as its driver describes it.
 *
 * @param executorCores the tasks that one executor runs at once
 * @param executorMemoryMb what one executor takes from YARN, overhead included
 * @param maxExecutors the most executors that it will ever ask for, if it has such a limit
 * @param stages those that can run now
 */
public record SparkApplication(
        @JsonProperty(required = true) String id,
        @JsonProperty(required = true) int executorCores,
        @JsonProperty(required = true) int executorMemoryMb,
        @Nullable Integer maxExecutors,
        List<Stage> stages) {
    /**
     * One stage's tasks.
     *
     * @param meanTaskSeconds absent until a task has ended
     * @param firstTaskAt absent until a task has started
     */
    public record Stage(
            int id,
            int waitingTasks,
            int runningTasks,
            int finishedTasks,
            @Nullable Double meanTaskSeconds,
            @Nullable Instant firstTaskAt) {
        public Stage {
            Checks.that(
                    waitingTasks >= 0
                            && runningTasks >= 0
                            && finishedTasks >= 0
                            && (meanTaskSeconds == null || meanTaskSeconds >= 0),
                    "a stage's counts and times must not be negative");
        }
    }

    public SparkApplication {
        Checks.present(id, "id");
        Checks.that(executorCores > 0 && executorMemoryMb > 0, "an executor's cores and memory must be above zero");
        stages = Checks.list(stages);
    }
}
