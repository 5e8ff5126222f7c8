package io.bellows.policy.read;

import io.bellows.policy.Condition;
import io.bellows.policy.Metric;
import io.bellows.policy.Metrics;
import io.bellows.policy.Statistic;
import java.util.List;

/** What is known about the clusters' own series: their ranges, and which way means busy. */
final class KnownMetrics {
    private static final List<String> HIGH_WHEN_IDLE = List.of(
            Metrics.MEMORY_AVAILABLE_PERCENTAGE,
            Metrics.MEMORY_AVAILABLE,
            Metrics.VCORES_AVAILABLE,
            Metrics.IS_IDLE,
            "CapacityRemainingGB");
    private static final List<String> HIGH_WHEN_BUSY = List.of(
            Metrics.CONTAINERS_PENDING,
            Metrics.PENDING_RATIO,
            Metrics.CONTAINERS_ALLOCATED,
            Metrics.CONTAINERS_RESERVED,
            Metrics.MEMORY_ALLOCATED,
            Metrics.MEMORY_RESERVED,
            Metrics.MEMORY_PENDING,
            Metrics.VCORES_ALLOCATED,
            Metrics.VCORES_PENDING,
            Metrics.APPS_PENDING,
            Metrics.APPS_RUNNING,
            Metrics.HDFS_UTILIZATION);

    private KnownMetrics() {}

    /** EMR publishes its capacity figures, all but one, only under managed scaling or auto-termination. */
    static boolean needsManagedScaling(Metric metric) {
        return metric.isOwn()
                && metric.name().matches("(Total|Core|Task)(Units|Nodes|VCPU)(Requested|Running)")
                && !metric.name().equals("CoreNodesRunning");
    }

    static boolean isPercentage(Metric metric) {
        return metric.isStandard() && ceiling(metric) == 100;
    }

    static boolean isAboutHdfs(Metric metric) {
        return metric.isStandard() && metric.name().matches("HDFSUtilization|CapacityRemainingGB");
    }

    /** The largest value that a known metric can take. The smallest is always zero. */
    static double ceiling(Metric metric) {
        if (metric.statistic().accumulates()) {
            return Double.MAX_VALUE;
        }
        return switch (metric.name()) {
            case Metrics.MEMORY_AVAILABLE_PERCENTAGE, Metrics.HDFS_UTILIZATION, "LiveDataNodes" -> 100;
            case Metrics.IS_IDLE -> 1;
            default -> Double.MAX_VALUE;
        };
    }

    static boolean meansIdle(Condition when) {
        return points(when, when.comparison().wantsHigh() ? HIGH_WHEN_IDLE : HIGH_WHEN_BUSY);
    }

    static boolean meansBusy(Condition when) {
        return points(when, when.comparison().wantsHigh() ? HIGH_WHEN_BUSY : HIGH_WHEN_IDLE);
    }

    private static boolean points(Condition when, List<String> names) {
        return when.metric().isOwn()
                && when.metric().statistic() != Statistic.SAMPLE_COUNT
                && names.contains(when.metric().name());
    }
}
