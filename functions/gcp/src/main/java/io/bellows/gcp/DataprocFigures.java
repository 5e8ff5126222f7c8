package io.bellows.gcp;

import io.bellows.policy.Metrics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Gives Dataproc's own figures, from its API and from Cloud Monitoring, the names and units of EMR's. */
public final class DataprocFigures {
    private static final double MB_A_GIB = 1024;

    private static final String REMAINING = "CapacityRemainingGB";

    /**
     * One figure.
     *
     * @param type the metric type under which Monitoring has it
     * @param status the label of its series there, which is empty if the type has only one
     * @param reported its key in a cluster's description, which is empty if it has none
     */
    private record Figure(String name, String type, String status, String reported) {}

    private static final String MEMORY = "yarn/memory_size";
    private static final String PENDING_MEMORY = "yarn/pending_memory_size";
    private static final String VCORES = "yarn/virtual_cores";
    private static final String CONTAINERS = "yarn/containers";
    private static final String APPS = "yarn/apps";
    private static final String NODES = "yarn/nodemanagers";
    private static final String STORAGE = "hdfs/storage_capacity";
    private static final String BLOCKS = "hdfs/unhealthy_blocks";
    /** In place of a status, for what is worked out from a type's others. */
    private static final String DERIVED = "derived";

    private static final List<Figure> FIGURES = List.of(
            new Figure(Metrics.MEMORY_ALLOCATED, MEMORY, "allocated", "yarn-memory-mb-allocated"),
            new Figure(Metrics.MEMORY_AVAILABLE, MEMORY, "available", "yarn-memory-mb-available"),
            new Figure(Metrics.MEMORY_RESERVED, MEMORY, "reserved", "yarn-memory-mb-reserved"),
            new Figure(Metrics.MEMORY_TOTAL, MEMORY, "total", "yarn-memory-mb-total"),
            new Figure(Metrics.MEMORY_AVAILABLE_PERCENTAGE, MEMORY, DERIVED, ""),
            new Figure(Metrics.MEMORY_PENDING, PENDING_MEMORY, "", "yarn-memory-mb-pending"),
            new Figure(Metrics.VCORES_ALLOCATED, VCORES, "allocated", "yarn-vcores-allocated"),
            new Figure(Metrics.VCORES_AVAILABLE, VCORES, "available", "yarn-vcores-available"),
            new Figure(Metrics.VCORES_PENDING, VCORES, "pending", "yarn-vcores-pending"),
            new Figure(Metrics.VCORES_TOTAL, VCORES, "total", "yarn-vcores-total"),
            new Figure(Metrics.CONTAINERS_ALLOCATED, CONTAINERS, "allocated", "yarn-containers-allocated"),
            new Figure(Metrics.CONTAINERS_PENDING, CONTAINERS, "pending", "yarn-containers-pending"),
            new Figure(Metrics.CONTAINERS_RESERVED, CONTAINERS, "reserved", "yarn-containers-reserved"),
            new Figure(Metrics.PENDING_RATIO, CONTAINERS, DERIVED, ""),
            new Figure(Metrics.APPS_RUNNING, APPS, "running", "yarn-apps-running"),
            new Figure(Metrics.APPS_PENDING, APPS, "pending", "yarn-apps-pending"),
            new Figure(Metrics.IS_IDLE, APPS, DERIVED, ""),
            new Figure(Metrics.ACTIVE_NODES, NODES, "active", "yarn-nodes-active"),
            new Figure(Metrics.LOST_NODES, NODES, "lost", "yarn-nodes-lost"),
            new Figure(Metrics.UNHEALTHY_NODES, NODES, "unhealthy", "yarn-nodes-unhealthy"),
            new Figure(REMAINING, STORAGE, "remaining", ""),
            new Figure(Metrics.HDFS_UTILIZATION, STORAGE, DERIVED, ""),
            new Figure("MissingBlocks", BLOCKS, "missing", "dfs-blocks-missing"),
            new Figure("CorruptBlocks", BLOCKS, "corrupt", "dfs-blocks-corrupt"),
            new Figure("UnderReplicatedBlocks", BLOCKS, "under_replication", "dfs-blocks-under-replication"));

    private DataprocFigures() {}

    /** The metric type from which Monitoring supplies a figure, if there is one. */
    static Optional<String> typeOf(String name) {
        return FIGURES.stream()
                .filter(figure -> figure.name.equals(name))
                .map(Figure::type)
                .findFirst();
    }

    /** The figures that come with a cluster's description. */
    public static Map<String, Double> ofCluster(Map<String, Long> raw) {
        Map<String, Double> figures = new TreeMap<>();
        for (Figure figure : FIGURES) {
            Optional.ofNullable(raw.get(figure.reported)).ifPresent(value -> figures.put(figure.name, (double) value));
        }
        Long used = raw.get("dfs-capacity-used");
        Long remaining = raw.get("dfs-capacity-remaining");
        if (used != null && remaining != null) {
            figures.putAll(hdfs(used / (double) (1L << 30), remaining / (double) (1L << 30)));
        }
        return Metrics.withDerived(figures);
    }

    private static Map<String, Double> hdfs(double usedGib, double remainingGib) {
        return usedGib + remainingGib <= 0
                ? Map.of()
                : Map.of(Metrics.HDFS_UTILIZATION, 100 * usedGib / (usedGib + remainingGib), REMAINING, remainingGib);
    }

    /** The figures that one moment of a metric type gives, from its value for each status. */
    public static Map<String, Double> ofType(String type, Map<String, Double> byStatus) {
        Map<String, Double> values = new HashMap<>(byStatus);
        if (byStatus.keySet().containsAll(List.of("allocated", "available"))) {
            values.put(
                    "total",
                    Stream.of("allocated", "available", "reserved")
                            .mapToDouble(status -> byStatus.getOrDefault(status, 0.0))
                            .sum());
        }
        double scale = type.equals(MEMORY) || type.equals(PENDING_MEMORY) ? MB_A_GIB : 1;
        Map<String, Double> figures = new HashMap<>();
        FIGURES.stream()
                .filter(figure -> figure.type.equals(type) && values.containsKey(figure.status))
                .forEach(figure -> figures.put(figure.name, scale * values.getOrDefault(figure.status, 0.0)));
        if (type.equals(STORAGE) && byStatus.keySet().containsAll(List.of("used", "remaining"))) {
            figures.putAll(hdfs(byStatus.getOrDefault("used", 0.0), byStatus.getOrDefault("remaining", 0.0)));
        }
        return Metrics.withDerived(figures);
    }
}
