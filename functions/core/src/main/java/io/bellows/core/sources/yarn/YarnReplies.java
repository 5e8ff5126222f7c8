package io.bellows.core.sources.yarn;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.cloud.Description;
import io.bellows.core.sources.Readings;
import io.bellows.engine.readings.YarnApplication;
import io.bellows.engine.readings.YarnNode;
import io.bellows.engine.readings.YarnNodeBuilder;
import io.bellows.policy.Metrics;
import io.bellows.policy.Text;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
            Map.entry("activeNodes", Metrics.ACTIVE_NODES),
            Map.entry("unhealthyNodes", Metrics.UNHEALTHY_NODES),
            Map.entry("lostNodes", Metrics.LOST_NODES));

    /** The YARN tag by which a user says that an application's nodes must not be drained. */
    private static final String KEEP_TAG = "bellows-keep";

    private static final int NAMES_SHOWN = 3;

    private YarnReplies() {}

    /** Reads the answers of {@code /metrics}, {@code /nodes}, {@code /apps} and, with node labels, {@code /scheduler}. */
    static Readings read(
            JsonNode metrics,
            JsonNode nodes,
            JsonNode apps,
            Optional<JsonNode> scheduler,
            Map<String, Description.Machine> machines,
            String address)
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
        JsonNode listed = nodes.at("/nodes/node");
        if (scheduler.isPresent()) {
            figures.putAll(YarnPartitions.figures(figures, metrics, listed, scheduler.get()));
        }
        List<JsonNode> live = apps.at("/apps/app")
                .valueStream()
                .filter(app -> app.path("state").asText().matches("ACCEPTED|RUNNING"))
                .toList();
        Map<String, URI> proxies = new HashMap<>();
        live.forEach(app -> proxy(app, address)
                .ifPresent(proxy -> proxies.put(app.path("id").asText(), proxy)));
        List<YarnApplication> applications =
                live.stream().map(app -> application(app, machines)).toList();
        return Readings.ofYarn(
                Metrics.withDerived(figures),
                workers(listed, live, applications, machines),
                applications,
                proxies,
                strangers(listed, machines));
    }

    private static YarnApplication application(JsonNode app, Map<String, Description.Machine> machines) {
        String type = app.path("applicationType").asText();
        boolean tagged = Arrays.stream(app.path("applicationTags").asText().split(",", -1))
                .anyMatch(tag -> tag.strip().equalsIgnoreCase(KEEP_TAG));
        String masterHost = app.path("amHostHttpAddress").asText().replaceFirst(":\\d+$", "");
        return new YarnApplication(
                app.path("id").asText(),
                type,
                Instant.ofEpochMilli(app.path("startedTime").asLong()),
                Math.max(0, app.path("runningContainers").asInt()),
                Math.max(0, app.path("allocatedMB").asLong()),
                YarnSource.machineOf(masterHost, machines)
                        .map(Description.Machine::id)
                        .orElse(null),
                tagged
                        ? "it is tagged " + KEEP_TAG
                        : type.toLowerCase(Locale.ROOT).contains("flink") ? "it is Flink" : null,
                false);
    }

    /**
     * EMR has the proxy on a port of its own, which only the application's tracking address gives. Nothing else is taken
     * from that address, so an application cannot send Bellows to another host.
     */
    private static Optional<URI> proxy(JsonNode app, String address) {
        String id = app.path("id").asText();
        Matcher tracking = Pattern.compile("(https?)://[^/]+:(\\d{1,5})/proxy/" + Pattern.quote(id) + "/?")
                .matcher(app.path("trackingUrl").asText());
        URI manager = URI.create(address);
        // A gateway, or any other address with a path, serves the proxy under that path.
        String base = tracking.matches() && manager.getPath().isEmpty()
                ? tracking.group(1) + "://" + manager.getHost() + ":" + tracking.group(2)
                : address;
        return id.matches("application_\\d+_\\d+") && app.path("state").asText().equals("RUNNING")
                ? Optional.of(URI.create(base + "/proxy/" + id))
                : Optional.empty();
    }

    private static List<String> strangers(JsonNode nodes, Map<String, Description.Machine> machines) {
        List<String> hosts = nodes.valueStream()
                .filter(node -> node.path("state").asText().equals("RUNNING")
                        && machine(node, machines).isEmpty())
                .map(node -> Text.quote(node.path("nodeHostName").asText()))
                .toList();
        return hosts.isEmpty()
                ? List.of()
                : List.of("YARN has " + hosts.size() + " nodes that match no machine of the cloud's, such as "
                        + hosts.stream().limit(NAMES_SHOWN).collect(joining(", "))
                        + ". A machine that cannot be matched is not taken for idle");
    }

    private static List<YarnNode> workers(
            JsonNode nodes,
            List<JsonNode> live,
            List<YarnApplication> applications,
            Map<String, Description.Machine> machines) {
        Set<String> masters = live.stream()
                .flatMap(app -> Stream.of("amHostHttpAddress", "masterNodeId").map(app::path))
                .map(JsonNode::asText)
                .filter(host -> !host.isEmpty())
                .collect(Collectors.toSet());
        Instant oldest = applications.stream()
                .filter(YarnApplication::leavesData)
                .map(YarnApplication::started)
                .min(Comparator.naturalOrder())
                .orElse(null);
        // A machine whose NodeManager has started again is listed twice, and its lost entry is out of date.
        Map<String, YarnNode> workers = new LinkedHashMap<>();
        nodes.valueStream()
                .filter(node -> node.path("state").asText().matches("RUNNING|DECOMMISSIONING|UNHEALTHY|LOST"))
                .flatMap(
                        node -> machine(node, machines).map(machine -> worker(node, machine, masters, oldest)).stream())
                .forEach(node -> workers.merge(node.id(), node, (first, second) -> first.sick() ? second : first));
        // The list of applications does not say where their containers are, so any container may be a steady one.
        Optional<String> steady = applications.stream()
                .filter(application -> application.steady() != null)
                .map(YarnApplication::id)
                .findFirst();
        return workers.values().stream()
                .map(node -> steady.filter(unused -> node.containers() > 0)
                        .map(node::withSteadyFor)
                        .orElse(node))
                .toList();
    }

    private static Optional<Description.Machine> machine(JsonNode node, Map<String, Description.Machine> machines) {
        return Optional.ofNullable(machines.get(node.path("id").asText()))
                .or(() -> YarnSource.machineOf(node.path("nodeHostName").asText(), machines));
    }

    private static YarnNode worker(
            JsonNode node, Description.Machine machine, Set<String> masters, @Nullable Instant oldest) {
        String state = node.path("state").asText();
        ToIntFunction<String> figure = field -> node.path(field).asInt();
        return YarnNodeBuilder.builder()
                .id(machine.id())
                .pool(machine.pool())
                .units(machine.units())
                .containers(node.path("numContainers").asInt())
                .applicationMaster(masters.contains(node.path("nodeHTTPAddress").asText())
                        || masters.contains(node.path("id").asText()))
                .draining(state.equals("DECOMMISSIONING"))
                .sick(state.matches("UNHEALTHY|LOST"))
                .memoryMb(figure.applyAsInt("usedMemoryMB") + figure.applyAsInt("availMemoryMB"))
                .vcores(figure.applyAsInt("usedVirtualCores") + figure.applyAsInt("availableVirtualCores"))
                .oldestApplication(oldest)
                .build();
    }
}
