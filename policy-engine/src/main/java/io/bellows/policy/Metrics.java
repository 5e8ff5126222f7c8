package io.bellows.policy;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The names of the series that Bellows itself reads or supplies. They are EMR's, on both clouds. */
public final class Metrics {
    public static final String MEMORY_AVAILABLE_PERCENTAGE = "YARNMemoryAvailablePercentage";
    public static final String MEMORY_ALLOCATED = "MemoryAllocatedMB";
    public static final String MEMORY_AVAILABLE = "MemoryAvailableMB";
    public static final String MEMORY_RESERVED = "MemoryReservedMB";
    public static final String MEMORY_PENDING = "MemoryPendingMB";
    public static final String MEMORY_TOTAL = "MemoryTotalMB";
    public static final String VCORES_ALLOCATED = "VCoresAllocated";
    public static final String VCORES_AVAILABLE = "VCoresAvailable";
    public static final String VCORES_PENDING = "VCoresPending";
    public static final String VCORES_TOTAL = "VCoresTotal";
    public static final String CONTAINERS_ALLOCATED = "ContainerAllocated";
    public static final String CONTAINERS_PENDING = "ContainerPending";
    public static final String CONTAINERS_RESERVED = "ContainerReserved";
    public static final String PENDING_RATIO = "ContainerPendingRatio";
    public static final String APPS_RUNNING = "AppsRunning";
    public static final String APPS_PENDING = "AppsPending";
    public static final String ACTIVE_NODES = "MRActiveNodes";
    public static final String UNHEALTHY_NODES = "MRUnhealthyNodes";
    public static final String LOST_NODES = "MRLostNodes";
    public static final String IS_IDLE = "IsIdle";
    public static final String HDFS_UTILIZATION = "HDFSUtilization";

    /** What {@code readTrino} supplies. The last two are the means over the workers. */
    public static final List<String> TRINO = List.of(
            "TrinoRunningQueries",
            "TrinoQueuedQueries",
            "TrinoRequiredWorkers",
            "TrinoActiveWorkers",
            "TrinoCpuPercentage",
            "TrinoMemoryPercentage");

    /** What Dataproc, the ResourceManager and Trino know and CloudWatch does not. */
    public static final List<String> BEYOND_CLOUDWATCH = Stream.concat(
                    Stream.of(MEMORY_PENDING, VCORES_ALLOCATED, VCORES_AVAILABLE, VCORES_PENDING, VCORES_TOTAL),
                    TRINO.stream())
            .toList();

    /** Those, and every name that EMR publishes. */
    public static final List<String> STANDARD = Stream.concat(
                    Pattern.compile("\\s+").splitAsStream("""
            YARNMemoryAvailablePercentage MemoryAllocatedMB MemoryAvailableMB MemoryReservedMB MemoryTotalMB
            ContainerAllocated ContainerPending ContainerReserved ContainerPendingRatio IsIdle TotalLoad
            AppsRunning AppsPending AppsCompleted AppsFailed AppsKilled AppsSubmitted
            MRTotalNodes MRActiveNodes MRLostNodes MRUnhealthyNodes MRDecommissionedNodes MRRebootedNodes
            CoreNodesRunning CoreNodesPending CoreNodesRequested TaskNodesRunning TaskNodesPending TaskNodesRequested
            TotalNodesRunning TotalNodesRequested TotalUnitsRunning TotalUnitsRequested CoreUnitsRunning
            CoreUnitsRequested TaskUnitsRunning TaskUnitsRequested TotalVCPURunning TotalVCPURequested
            CoreVCPURunning CoreVCPURequested TaskVCPURunning TaskVCPURequested S3BytesRead S3BytesWritten
            HDFSUtilization HDFSBytesRead HDFSBytesWritten CapacityRemainingGB LiveDataNodes MissingBlocks
            CorruptBlocks UnderReplicatedBlocks PendingDeletionBlocks DfsPendingReplicationBlocks
            MultiMasterInstanceGroupNodesRunning MultiMasterInstanceGroupNodesRequested
            MultiMasterInstanceGroupNodesRunningPercentage"""), BEYOND_CLOUDWATCH.stream())
            .toList();

    private Metrics() {}

    /** Adds the figures that EMR derives from the others, where their inputs are present. */
    public static Map<String, Double> withDerived(Map<String, Double> figures) {
        Map<String, Double> all = new LinkedHashMap<>(figures);
        derive(
                all,
                MEMORY_AVAILABLE_PERCENTAGE,
                MEMORY_AVAILABLE,
                MEMORY_TOTAL,
                // A cluster without workers has no free memory; a rule on this figure must be able to grow it.
                (available, total) -> total > 0 ? Math.max(0, 100 * available / total) : 0);
        derive(
                all,
                PENDING_RATIO,
                CONTAINERS_PENDING,
                CONTAINERS_ALLOCATED,
                (pending, allocated) -> pending / Math.max(1, allocated));
        derive(all, IS_IDLE, APPS_RUNNING, APPS_PENDING, (running, pending) -> running + pending == 0 ? 1 : 0);
        return all;
    }

    private static void derive(
            Map<String, Double> all, String name, String left, String right, DoubleBinaryOperator formula) {
        Double first = all.get(left);
        Double second = all.get(right);
        if (first != null && second != null) {
            all.put(name, formula.applyAsDouble(first, second));
        }
    }
}
