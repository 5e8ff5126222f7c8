package io.bellows.core.sources.yarn;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.policy.Metrics;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * Use and backlog over all of a cluster's node labels. The plain figures of {@code /metrics} cover only the nodes that
 * have no label, so a full cluster of labelled nodes would read as empty.
 */
final class YarnPartitions {
    private YarnPartitions() {}

    static boolean inUse(JsonNode metrics, JsonNode nodes) {
        JsonNode totals = metrics.path("clusterMetrics");
        return nodes.at("/nodes/node")
                        .valueStream()
                        .anyMatch(node -> !node.path("nodeLabels").isEmpty())
                || totals.at("/totalClusterResourcesAcrossPartition/memory").asLong()
                        > totals.path("totalMB").asLong();
    }

    /** The figures that take the place of the plain ones. The nodes give the use on every version of Hadoop. */
    static Map<String, Double> figures(Map<String, Double> plain, JsonNode metrics, JsonNode nodes, JsonNode scheduler)
            throws IOException {
        if (!scheduler.has("scheduler")) {
            throw new IOException("it has node labels, and its scheduler's answer does not give their backlog");
        }
        double usedMb = sum(nodes, "RUNNING|DECOMMISSIONING", "usedMemoryMB");
        double usedVcores = sum(nodes, "RUNNING|DECOMMISSIONING", "usedVirtualCores");
        double containers = sum(nodes, "RUNNING|DECOMMISSIONING", "numContainers");
        double freeMb = sum(nodes, "RUNNING", "availMemoryMB");
        double freeVcores = sum(nodes, "RUNNING", "availableVirtualCores");
        double reservedMb = metrics.at("/clusterMetrics/totalReservedResourcesAcrossPartition/memory")
                .asDouble(plain.getOrDefault(Metrics.MEMORY_RESERVED, 0.0));
        Map<String, Double> all = new HashMap<>(Map.ofEntries(
                Map.entry(Metrics.MEMORY_ALLOCATED, usedMb),
                Map.entry(Metrics.MEMORY_RESERVED, reservedMb),
                Map.entry(Metrics.MEMORY_AVAILABLE, Math.max(0, freeMb - reservedMb)),
                Map.entry(Metrics.MEMORY_TOTAL, usedMb + freeMb),
                Map.entry(Metrics.VCORES_ALLOCATED, usedVcores),
                Map.entry(Metrics.VCORES_AVAILABLE, Math.max(0, freeVcores)),
                Map.entry(Metrics.VCORES_TOTAL, usedVcores + freeVcores),
                Map.entry(Metrics.CONTAINERS_ALLOCATED, containers)));

        JsonNode root = scheduler.at("/scheduler/schedulerInfo");
        double waitingMb = pending(root, "memory");
        double waitingVcores = pending(root, "vCores");
        // YARN has no count of waiting containers by label, so they are taken to be like the running ones.
        double waiting = containers > 0 && usedMb > 0 ? Math.ceil(waitingMb * containers / usedMb) : waitingVcores;
        BiConsumer<String, Double> atLeast =
                (name, value) -> all.put(name, Math.max(value, plain.getOrDefault(name, 0.0)));
        atLeast.accept(Metrics.MEMORY_PENDING, waitingMb);
        atLeast.accept(Metrics.VCORES_PENDING, waitingVcores);
        atLeast.accept(Metrics.CONTAINERS_PENDING, waiting);
        return all;
    }

    private static double sum(JsonNode nodes, String states, String field) {
        return nodes.valueStream()
                .filter(node -> node.path("state").asText().matches(states))
                .mapToDouble(node -> node.path(field).asDouble())
                .sum();
    }

    /** Over the leaf queues, since a parent's figures repeat those of its children. */
    private static double pending(JsonNode queue, String resource) {
        JsonNode children = queue.at("/queues/queue");
        if (!children.isEmpty()) {
            return children.valueStream()
                    .mapToDouble(child -> pending(child, resource))
                    .sum();
        }
        return queue.at("/resources/resourceUsagesByPartition")
                .valueStream()
                .mapToDouble(usage -> usage.at("/pending/" + resource).asDouble())
                .sum();
    }
}
