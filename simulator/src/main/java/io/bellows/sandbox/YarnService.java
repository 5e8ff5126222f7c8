package io.bellows.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.json.Json;
import io.bellows.engine.readings.YarnApplication;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.model.Worker;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Metrics;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A ResourceManager's REST API, for each cluster under {@code /yarn/CLUSTER}. */
record YarnService(Sandbox sandbox) {
    static final Pattern PATH = Pattern.compile("(?:/gateway)?/yarn/([^/]+)/ws/v1/cluster/(metrics|nodes|apps)");

    private static final Map<String, String> FIGURES = Map.ofEntries(
            Map.entry("allocatedMB", Metrics.MEMORY_ALLOCATED),
            Map.entry("availableMB", Metrics.MEMORY_AVAILABLE),
            Map.entry("pendingMB", Metrics.MEMORY_PENDING),
            Map.entry("totalMB", Metrics.MEMORY_TOTAL),
            Map.entry("allocatedVirtualCores", Metrics.VCORES_ALLOCATED),
            Map.entry("pendingVirtualCores", Metrics.VCORES_PENDING),
            Map.entry("totalVirtualCores", Metrics.VCORES_TOTAL),
            Map.entry("containersAllocated", Metrics.CONTAINERS_ALLOCATED),
            Map.entry("containersPending", Metrics.CONTAINERS_PENDING),
            Map.entry("appsRunning", Metrics.APPS_RUNNING),
            Map.entry("activeNodes", Metrics.ACTIVE_NODES));

    JsonNode serve(Matcher path) {
        ClusterModel model = sandbox.named(path.group(1)).model;
        if (!sandbox.named(path.group(1)).reachable) {
            throw new Refusal(502, "NoRoute", "the function has no route to this cluster");
        }
        ObjectNode answer = Json.object();
        switch (path.group(2)) {
            case "metrics" -> {
                Map<String, Double> figures = model.figures();
                FIGURES.forEach((field, name) -> answer.withObjectProperty("clusterMetrics")
                        .put(field, figures.getOrDefault(name, 0.0).longValue()));
            }
            case "nodes" -> {
                ArrayNode nodes = answer.putObject("nodes").putArray("node");
                model.pools()
                        .forEach(pool ->
                                pool.joined().forEach(worker -> nodes.add(node(model.profile(), pool, worker))));
            }
            default -> {
                ArrayNode apps = answer.putObject("apps").putArray("app");
                model.applications().forEach(application -> apps.add(application(application, model)));
            }
        }
        return answer;
    }

    private static ObjectNode application(YarnApplication application, ClusterModel model) {
        Optional<Worker> master = model.joined()
                .filter(worker -> worker.id().equals(application.masterNode()))
                .findFirst();
        return Json.object()
                .put("id", application.id())
                .put("applicationType", application.type())
                .put("state", application.isSpark() || master.isPresent() ? "RUNNING" : "ACCEPTED")
                .put("startedTime", application.started().toEpochMilli())
                .put("runningContainers", application.containers())
                .put("allocatedMB", application.memoryMb())
                .put(
                        "amHostHttpAddress",
                        master.map(worker -> worker.host() + ":8042").orElse(""));
    }

    private static ObjectNode node(Profile profile, WorkerPool pool, Worker worker) {
        return Json.object()
                .put("id", worker.host() + ":8041")
                .put("nodeHostName", worker.host())
                .put("nodeHTTPAddress", worker.host() + ":8042")
                .put("state", worker.draining() ? "DECOMMISSIONING" : "RUNNING")
                .put("numContainers", worker.containers())
                .put("usedMemoryMB", worker.usedMemoryMb())
                .put("availMemoryMB", profile.nodeMemoryMb() * pool.weight() - worker.usedMemoryMb())
                .put("usedVirtualCores", worker.usedVcores())
                .put("availableVirtualCores", profile.nodeVcores() * pool.weight() - worker.usedVcores());
    }
}
