package io.bellows.model;

import io.bellows.engine.readings.SparkApplication;
import io.bellows.engine.readings.YarnApplication;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a running application's driver would say of it.
 *
 * @param containers how many executors it has
 * @param master the node of its application master
 * @param answers whether the master has started, so that Spark can be asked
 * @param queries those that run, and those that have ended lately
 * @param executors the running tasks of its executors, by their nodes
 */
public record SparkView(
        String id,
        Instant started,
        SparkApp.Executors shape,
        int containers,
        Optional<Worker> master,
        boolean answers,
        List<Query> queries,
        Map<Worker, Integer> executors) {
    public static final int MASTER_MB = 1024;

    /** Each task of the model leaves this much. */
    public static final int OUTPUT_MB = 128;

    /** A query, which the model runs as one job. It has no end while it runs. */
    public record Query(int id, @Nullable Instant endedAt, List<Stage> stages) {}

    YarnApplication inYarn() {
        int masters = master.isPresent() ? 1 : 0;
        long memoryMb = (long) containers * shape.memoryMb() + (long) masters * MASTER_MB;
        return new YarnApplication(
                id,
                "SPARK",
                started,
                containers + masters,
                memoryMb,
                master.map(Worker::id).orElse(null),
                null,
                false);
    }

    SparkApplication inSpark() {
        List<SparkApplication.Stage> active =
                stages().filter(Stage::active).map(Stage::tasks).toList();
        Integer most = shape.most() == Integer.MAX_VALUE ? null : shape.most();
        return new SparkApplication(id, shape.slots(), shape.memoryMb(), most, active);
    }

    public Stream<Stage> stages() {
        return queries.stream().flatMap(query -> query.stages().stream());
    }

    /** A stage, whether it can run now, and how many of its tasks have left their output on each node. */
    public record Stage(SparkApplication.Stage tasks, boolean active, Map<Worker, Integer> outputs) {}
}
