package io.bellows.gcp;

import io.bellows.policy.Metrics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives Dataproc's own figures, from its API and from Cloud Monitoring, the names and units of EMR's. */
public final class DataprocFigures {
    private static final double MB_A_GIB = 1024;

    private static final String USED = "used";

    private static final String REMAINING = "CapacityRemainingGB";

    /**
     * One of Dataproc's metric types.
     *
     * @param names EMR's name for each value of the type's status label
     * @param total the name of the sum of what is allocated, available and reserved, if the type has one
     * @param derived the further names that follow from those
     */
    public record Type(
            String path,
            double scale,
            Map<String, String> names,
            @Nullable String total,
            List<String> derived) {
        public boolean supplies(String name) {
            return names.containsValue(name) || name.equals(total) || derived.contains(name);
        }
    }

    public static final List<Type> TYPES = List.of(
            new Type(
                    "yarn/memory_size",
                    MB_A_GIB,
                    Map.ofEntries(
                            Map.entry("allocated", Metrics.MEMORY_ALLOCATED),
                            Map.entry("available", Metrics.MEMORY_AVAILABLE),
                            Map.entry("reserved", Metrics.MEMORY_RESERVED)),
                    Metrics.MEMORY_TOTAL,
                    List.of(Metrics.MEMORY_AVAILABLE_PERCENTAGE)),
            new Type("yarn/pending_memory_size", MB_A_GIB, Map.of("", Metrics.MEMORY_PENDING), null, List.of()),
            new Type(
                    "yarn/virtual_cores",
                    1,
                    Map.ofEntries(
                            Map.entry("allocated", Metrics.VCORES_ALLOCATED),
                            Map.entry("available", Metrics.VCORES_AVAILABLE),
                            Map.entry("pending", Metrics.VCORES_PENDING)),
                    Metrics.VCORES_TOTAL,
                    List.of()),
            new Type(
                    "yarn/containers",
                    1,
                    Map.ofEntries(
                            Map.entry("allocated", Metrics.CONTAINERS_ALLOCATED),
                            Map.entry("pending", Metrics.CONTAINERS_PENDING),
                            Map.entry("reserved", Metrics.CONTAINERS_RESERVED)),
                    null,
                    List.of(Metrics.PENDING_RATIO)),
            new Type(
                    "yarn/apps",
                    1,
                    Map.of("running", Metrics.APPS_RUNNING, "pending", Metrics.APPS_PENDING),
                    null,
                    List.of(Metrics.IS_IDLE)),
            new Type(
                    "yarn/nodemanagers",
                    1,
                    Map.of(
                            "active",
                            Metrics.ACTIVE_NODES,
                            "lost",
                            Metrics.LOST_NODES,
                            "unhealthy",
                            Metrics.UNHEALTHY_NODES),
                    null,
                    List.of()),
            new Type(
                    "hdfs/storage_capacity",
                    1,
                    Map.of("used", USED, "remaining", REMAINING),
                    null,
                    List.of(Metrics.HDFS_UTILIZATION)),
            new Type(
                    "hdfs/unhealthy_blocks",
                    1,
                    Map.ofEntries(
                            Map.entry("missing", "MissingBlocks"),
                            Map.entry("corrupt", "CorruptBlocks"),
                            Map.entry("under_replication", "UnderReplicatedBlocks")),
                    null,
                    List.of()));

    private static final Map<String, String> REPORTED = Map.ofEntries(
            Map.entry("yarn-memory-mb-allocated", Metrics.MEMORY_ALLOCATED),
            Map.entry("yarn-memory-mb-available", Metrics.MEMORY_AVAILABLE),
            Map.entry("yarn-memory-mb-pending", Metrics.MEMORY_PENDING),
            Map.entry("yarn-memory-mb-reserved", Metrics.MEMORY_RESERVED),
            Map.entry("yarn-memory-mb-total", Metrics.MEMORY_TOTAL),
            Map.entry("yarn-vcores-allocated", Metrics.VCORES_ALLOCATED),
            Map.entry("yarn-vcores-available", Metrics.VCORES_AVAILABLE),
            Map.entry("yarn-vcores-pending", Metrics.VCORES_PENDING),
            Map.entry("yarn-vcores-total", Metrics.VCORES_TOTAL),
            Map.entry("yarn-containers-allocated", Metrics.CONTAINERS_ALLOCATED),
            Map.entry("yarn-containers-pending", Metrics.CONTAINERS_PENDING),
            Map.entry("yarn-containers-reserved", Metrics.CONTAINERS_RESERVED),
            Map.entry("yarn-apps-running", Metrics.APPS_RUNNING),
            Map.entry("yarn-apps-pending", Metrics.APPS_PENDING),
            Map.entry("yarn-nodes-active", Metrics.ACTIVE_NODES),
            Map.entry("yarn-nodes-lost", Metrics.LOST_NODES),
            Map.entry("yarn-nodes-unhealthy", Metrics.UNHEALTHY_NODES),
            Map.entry("dfs-blocks-missing", "MissingBlocks"),
            Map.entry("dfs-blocks-corrupt", "CorruptBlocks"),
            Map.entry("dfs-blocks-under-replication", "UnderReplicatedBlocks"));

    private DataprocFigures() {}

    /** The figures that come with a cluster's description. */
    public static Map<String, Double> ofCluster(Map<String, Long> raw) {
        Map<String, Double> figures = new TreeMap<>();
        REPORTED.forEach((key, name) ->
                Optional.ofNullable(raw.get(key)).ifPresent(value -> figures.put(name, value.doubleValue())));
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
    public static Map<String, Double> ofType(Type type, Map<String, Double> byStatus) {
        Map<String, Double> figures = new HashMap<>();
        type.names()
                .forEach((status, name) -> Optional.ofNullable(byStatus.get(status))
                        .ifPresent(value -> figures.put(name, value * type.scale())));
        if (type.total() != null && byStatus.keySet().containsAll(List.of("allocated", "available"))) {
            double sum = Stream.of("allocated", "available", "reserved")
                    .mapToDouble(status -> byStatus.getOrDefault(status, 0.0))
                    .sum();
            figures.put(type.total(), sum * type.scale());
        }
        Double used = figures.get(USED);
        Double remaining = figures.get(REMAINING);
        if (used != null && remaining != null) {
            figures.putAll(hdfs(used, remaining));
        }
        return Metrics.withDerived(figures);
    }
}
