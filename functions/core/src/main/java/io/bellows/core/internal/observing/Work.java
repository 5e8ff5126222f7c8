package io.bellows.core.internal.observing;

import io.bellows.engine.SparkApplication;
import io.bellows.engine.YarnNode;
import io.bellows.engine.internal.trino.TrinoLoad;
import io.bellows.policy.Metrics;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link WorkSource}s have read of a cluster.
 *
 * @param figures present values, by the names under which a policy reads them
 * @param nodes absent until a source has listed them
 * @param spark absent until Spark has been read
 * @param applications those that YARN is running
 * @param notes what the decision should say of the reading. Each starts with the name of its source
 */
public record Work(
        Map<String, Double> figures,
        @Nullable List<YarnNode> nodes,
        @Nullable List<SparkApplication> spark,
        List<Application> applications,
        List<String> notes,
        @Nullable TrinoLoad trino) {
    public static final Work UNKNOWN = new Work(Map.of(), null, null, List.of(), List.of());

    public Work(
            Map<String, Double> figures,
            @Nullable List<YarnNode> nodes,
            @Nullable List<SparkApplication> spark,
            List<Application> applications,
            List<String> notes) {
        this(figures, nodes, spark, applications, notes, null);
    }

    public Work withTrino(TrinoLoad load) {
        List<TrinoLoad.Worker> active = load.workers().stream()
                .filter(worker -> worker.state() == TrinoLoad.State.ACTIVE)
                .toList();
        double[] values = {
            load.runningQueries(),
            load.queuedQueries(),
            load.requiredWorkers(),
            active.size(),
            100 * active.stream().mapToDouble(TrinoLoad.Worker::cpu).average().orElse(0),
            100
                    * active.stream()
                            .mapToDouble(TrinoLoad.Worker::memory)
                            .average()
                            .orElse(0)
        };
        Map<String, Double> all = new TreeMap<>(figures);
        IntStream.range(0, values.length).forEach(index -> all.put(Metrics.TRINO.get(index), values[index]));
        return new Work(all, nodes, spark, applications, notes, load);
    }
    /**
     * An application of any kind.
     *
     * @param proxy where YARN's proxy serves its pages, on one of the cluster's masters or its gateway
     */
    public record Application(String id, String type, Instant started, Optional<URI> proxy) {}
}
