package io.bellows.core.internal.yarn;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.Description;
import io.bellows.core.internal.observing.Work;
import io.bellows.engine.YarnNode;
import io.bellows.policy.Metrics;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cluster as its ResourceManager sees it: figures under EMR's names, and the workers that the cloud knows too. */
public final class YarnReplies {
    private static final Map<String, String> FIGURES = Map.ofEntries(
            Map.entry("allocatedMB", Metrics.MEMORY_ALLOCATED),
            Map.entry("availableMB", Metrics.MEMORY_AVAILABLE),
            Map.entry("reservedMB", Metrics.MEMORY_RESERVED),
            Map.entry("pendingMB", Metrics.MEMORY_PENDING),
            Map.entry("totalMB", Metrics.MEMORY_TOTAL),
            Map.entry("allocatedVirtualCores", Metrics.VCORES_ALLOCATED),
            Map.entry("availableVirtualCores", Metrics.VCORES_AVAILABLE),
            Map.entry("pendingVirtualCores", Metrics.VCORES_PENDING),
            Map.entry("totalVirtualCores", Metrics.VCORES_TOTAL),
            Map.entry("containersAllocated", Metrics.CONTAINERS_ALLOCATED),
            Map.entry("containersPending", Metrics.CONTAINERS_PENDING),
            Map.entry("containersReserved", Metrics.CONTAINERS_RESERVED),
            Map.entry("appsRunning", Metrics.APPS_RUNNING),
            Map.entry("appsPending", Metrics.APPS_PENDING),
            Map.entry("activeNodes", Metrics.ACTIVE_NODES));

    private YarnReplies() {}

    /** Reads the answers of {@code /metrics}, {@code /nodes} and {@code /apps}. */
    static Work read(JsonNode metrics, JsonNode nodes, JsonNode apps, Map<String, Description.Machine> machines)
            throws IOException {
        Map<String, Double> figures = new TreeMap<>();
        FIGURES.forEach((field, name) -> {
            JsonNode value = metrics.path("clusterMetrics").path(field);
            if (value.isIntegralNumber()) {
                figures.put(name, value.doubleValue());
            }
        });
        if (!figures.containsKey(Metrics.MEMORY_ALLOCATED) || !nodes.has("nodes") || !apps.has("apps")) {
            throw new IOException("its answer is not a ResourceManager's");
        }
        return new Work(Metrics.withDerived(figures), workers(nodes.at("/nodes/node"), apps.at("/apps/app"), machines));
    }

    private static List<YarnNode> workers(JsonNode nodes, JsonNode apps, Map<String, Description.Machine> machines) {
        List<JsonNode> live = apps.valueStream()
                .filter(app -> app.path("state").asText().matches("ACCEPTED|RUNNING"))
                .toList();
        Set<String> masters = live.stream()
                .flatMap(app -> Stream.of("amHostHttpAddress", "masterNodeId").map(app::path))
                .map(JsonNode::asText)
                .filter(host -> !host.isEmpty())
                .collect(Collectors.toSet());
        Instant oldest = live.stream()
                .map(app -> Instant.ofEpochMilli(app.path("startedTime").asLong()))
                .min(Comparator.naturalOrder())
                .orElse(null);
        return nodes.valueStream()
                .filter(node -> node.path("state").asText().matches("RUNNING|DECOMMISSIONING|UNHEALTHY"))
                .flatMap(
                        node -> machine(node, machines).map(machine -> worker(node, machine, masters, oldest)).stream())
                .toList();
    }

    private static Optional<Description.Machine> machine(JsonNode node, Map<String, Description.Machine> machines) {
        String host = node.path("nodeHostName").asText().toLowerCase(Locale.ROOT);
        return Stream.of(node.path("id").asText(), host, host.replaceFirst("\\..*", ""))
                .map(machines::get)
                .filter(Objects::nonNull)
                .findFirst();
    }

    private static YarnNode worker(
            JsonNode node, Description.Machine machine, Set<String> masters, @Nullable Instant oldest) {
        return new YarnNode(
                machine.id(),
                machine.pool(),
                machine.units(),
                node.path("numContainers").asInt(),
                masters.contains(node.path("nodeHTTPAddress").asText())
                        || masters.contains(node.path("id").asText()),
                node.path("state").asText().equals("DECOMMISSIONING"),
                node.path("usedMemoryMB").asInt() + node.path("availMemoryMB").asInt(),
                node.path("usedVirtualCores").asInt()
                        + node.path("availableVirtualCores").asInt(),
                oldest);
    }
}
