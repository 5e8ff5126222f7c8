package io.bellows.core.sources;

import io.bellows.engine.readings.SparkApplication;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.engine.readings.YarnApplication;
import io.bellows.engine.readings.YarnNode;
import io.bellows.policy.Metrics;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link WorkSource}s have read of a cluster.
 *
 * @param figures present values, by the names under which a policy reads them
 * @param nodes absent until a source has listed them
 * @param applications those that YARN is running; absent until it has been read
 * @param proxies where YARN's proxy serves each running application's pages, on one of the cluster's masters or its gateway
 * @param spark absent until Spark has been read
 * @param notes what the decision should say of the reading. Each starts with the name of its source
 * @param doubt how the answers contradict one another, if they do
 */
@RecordBuilder
public record Readings(
        Map<String, Double> figures,
        @Nullable List<YarnNode> nodes,
        @Nullable List<YarnApplication> applications,
        Map<String, URI> proxies,
        @Nullable List<SparkApplication> spark,
        @Nullable TrinoLoad trino,
        List<String> notes,
        @Nullable String doubt)
        implements ReadingsBuilder.With {
    public static final Readings NONE = new Readings(Map.of(), null, null, Map.of(), null, null, List.of(), null);

    /** YARN's three answers. If they contradict one another, its lists are not believed. */
    public static Readings ofYarn(
            Map<String, Double> figures,
            List<YarnNode> nodes,
            List<YarnApplication> applications,
            Map<String, URI> proxies,
            List<String> notes) {
        double counted = figures.getOrDefault(Metrics.CONTAINERS_ALLOCATED, 0.0);
        // Figures that show work can still grow the cluster. Those that show none could later pass for an idle minute.
        Optional<String> how = contradiction(figures, nodes, applications);
        return how.isEmpty()
                ? new Readings(figures, nodes, applications, proxies, null, null, notes, null)
                : NONE.withFigures(counted > 0 ? figures : Map.of())
                        .withNotes(notes)
                        .withDoubt("YARN's answers contradict one another: " + how.get());
    }

    /** The answers are given a moment apart, so only a difference that no moment explains counts. */
    private static Optional<String> contradiction(
            Map<String, Double> figures, List<YarnNode> nodes, List<YarnApplication> applications) {
        int onNodes = nodes.stream()
                .filter(node -> !node.sick())
                .mapToInt(YarnNode::containers)
                .sum();
        int ofApplications =
                applications.stream().mapToInt(YarnApplication::containers).sum();
        double counted = figures.getOrDefault(Metrics.CONTAINERS_ALLOCATED, (double) onNodes);
        double running = figures.getOrDefault(Metrics.APPS_RUNNING, 0.0);
        if (applications.isEmpty()
                ? Math.max(onNodes, counted) > 0
                : running > applications.size() && onNodes > ofApplications) {
            return Optional.of("containers run that belong to none of the applications that it lists");
        }
        boolean listsEveryNode = nodes.size() >= figures.getOrDefault(Metrics.ACTIVE_NODES, 0.0);
        if ((counted == 0 && onNodes > 0)
                || (listsEveryNode && counted > 0 && nodes.stream().allMatch(node -> node.containers() == 0))) {
            return Optional.of("it counts " + (long) counted + " containers in all, and " + onNodes + " on its nodes");
        }
        return Optional.empty();
    }

    /** With what Spark has added to YARN's nodes and applications. */
    public Readings withSpark(
            List<YarnNode> newNodes,
            List<YarnApplication> newApplications,
            List<SparkApplication> read,
            Optional<String> note,
            Optional<String> contradiction) {
        return with().nodes(newNodes)
                .applications(newApplications)
                .spark(read)
                .notes(Stream.concat(notes.stream(), note.stream()).toList())
                .doubt(contradiction.orElse(doubt))
                .build();
    }

    public Readings plusTrino(TrinoLoad load) {
        List<TrinoLoad.Worker> active = load.workers().stream()
                .filter(worker -> worker.state() == TrinoLoad.State.ACTIVE)
                .toList();
        double cpu =
                active.stream().mapToDouble(TrinoLoad.Worker::cpu).average().orElse(0);
        double memory =
                active.stream().mapToDouble(TrinoLoad.Worker::memory).average().orElse(0);
        double[] values = {
            load.runningQueries(), load.queuedQueries(), load.requiredWorkers(), active.size(), 100 * cpu, 100 * memory
        };
        Map<String, Double> all = new TreeMap<>(figures);
        IntStream.range(0, values.length).forEach(index -> all.put(Metrics.TRINO.get(index), values[index]));
        return withFigures(all).withTrino(load);
    }
}
