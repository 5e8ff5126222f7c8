package io.bellows.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.json.Json;
import io.bellows.engine.Cloud;
import io.bellows.engine.Cluster;
import io.bellows.model.ClusterModel;
import io.bellows.model.Worker;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Market;
import io.bellows.policy.Metrics;
import io.bellows.policy.Policy;
import io.bellows.policy.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Dataproc's REST API: clusters, their operations, and attached policies. */
record DataprocService(Sandbox sandbox) {
    static final Pattern PATH = Pattern.compile("/v1/(projects/[^/]+/(?:regions|locations)/[^/]+)"
            + "/(clusters|operations|autoscalingPolicies)(?:/([^/:]+))?(:cancel)?");

    private static final String INVALID = "INVALID_ARGUMENT";
    private static final int CLUSTERS_A_PAGE = 20;

    /** Images before 2.0.57 and 2.1.5. */
    private static final String CANNOT_CANCEL = "(1\\.[\\d.]+|2\\.0\\.([1-4]?\\d|5[0-6])|2\\.1\\.[0-4])(-.*)?";

    private static final Map<String, String> GROUPS =
            Map.of("primary", "workerConfig", "secondary", "secondaryWorkerConfig");
    private static final Map<String, String> FIGURES = Map.ofEntries(
            Map.entry("memory-mb-allocated", Metrics.MEMORY_ALLOCATED),
            Map.entry("memory-mb-available", Metrics.MEMORY_AVAILABLE),
            Map.entry("memory-mb-pending", Metrics.MEMORY_PENDING),
            Map.entry("memory-mb-total", Metrics.MEMORY_TOTAL),
            Map.entry("vcores-allocated", Metrics.VCORES_ALLOCATED),
            Map.entry("vcores-pending", Metrics.VCORES_PENDING),
            Map.entry("vcores-total", Metrics.VCORES_TOTAL),
            Map.entry("containers-allocated", Metrics.CONTAINERS_ALLOCATED),
            Map.entry("containers-pending", Metrics.CONTAINERS_PENDING),
            Map.entry("nodes-active", Metrics.ACTIVE_NODES));

    static String permission(String method, Matcher path) {
        String read = path.group(3) == null ? "list" : "get";
        String verb = method.equals("PATCH") ? "update" : read;
        return "dataproc." + path.group(2) + "." + (path.group(4) != null ? "cancel" : verb);
    }

    JsonNode serve(Call call, Matcher path) {
        String parent = path.group(1);
        String name = String.valueOf(path.group(3));
        return switch (call.action()) {
            case "dataproc.clusters.list" -> list(call, parent);
            case "dataproc.clusters.get" -> cluster(named(name), parent);
            case "dataproc.clusters.update" -> operation(parent, named(name), update(named(name), call));
            case "dataproc.operations.get" ->
                operation(
                        parent,
                        owner(name),
                        owner(name).model.updates().find(name).orElseThrow());
            case "dataproc.operations.list" -> activeOperations(call, parent);
            case "dataproc.operations.cancel" -> cancel(owner(name), name);
            case "dataproc.autoscalingPolicies.get" ->
                Optional.ofNullable(named(name).nativePolicy).orElseThrow(() -> notFound(name));
            default -> throw notFound(call.path());
        };
    }

    private JsonNode activeOperations(Call call, String parent) {
        Hosted cluster = named(call.parameter("filter").replaceFirst(".*clusterName = ", ""));
        ObjectNode answer = Json.object();
        // A diagnosis is always under way, so that a client which cancels the first operation is found out.
        ObjectNode diagnosis = answer.putArray("operations").addObject().put("name", parent + "/operations/diagnosis");
        diagnosis.set("metadata", metadata(cluster, "DIAGNOSE"));
        cluster.model
                .updates()
                .current()
                .ifPresent(running -> answer.withArrayProperty("operations").add(operation(parent, cluster, running)));
        return answer;
    }

    private static Refusal notFound(String what) {
        return new Refusal(404, "NOT_FOUND", "Not found: " + what);
    }

    private Hosted named(String name) {
        return sandbox.find(Cloud.DATAPROC, name)
                .filter(cluster -> !cluster.ended())
                .orElseThrow(() -> notFound("Cluster " + name));
    }

    private Hosted owner(String operation) {
        return sandbox.all(Cloud.DATAPROC)
                .filter(cluster -> cluster.model.updates().find(operation).isPresent())
                .findFirst()
                .orElseThrow(() -> notFound("Operation " + operation));
    }

    private JsonNode list(Call call, String parent) {
        Matcher label = Pattern.compile("labels\\.([\\w-]+) = \\*").matcher(call.parameter("filter"));
        Refusal.unless(label.matches() || call.parameter("filter").isEmpty(), INVALID, "The filter is not understood.");
        int from = Integer.parseInt("0" + call.parameter("pageToken"));
        List<Hosted> rest = sandbox.all(Cloud.DATAPROC)
                .filter(cluster -> !cluster.ended())
                .filter(cluster -> !label.matches() || cluster.model.tags().containsKey(label.group(1)))
                .skip(from)
                .toList();
        return Json.object()
                .put("nextPageToken", rest.size() > CLUSTERS_A_PAGE ? String.valueOf(from + CLUSTERS_A_PAGE) : "")
                .putPOJO(
                        "clusters",
                        rest.stream()
                                .limit(CLUSTERS_A_PAGE)
                                .map(cluster -> cluster(cluster, parent))
                                .toList());
    }

    private JsonNode cluster(Hosted hosted, String parent) {
        ClusterModel model = hosted.model;
        ObjectNode cluster = Json.object()
                .put("clusterName", model.id())
                .put("clusterUuid", hosted.uuid)
                .putPOJO("labels", model.tags());
        cluster.putObject("status")
                .put("state", model.updates().current().isPresent() ? "UPDATING" : hosted.state)
                .put("stateStartTime", model.start().toString());
        ObjectNode config = cluster.putObject("config");
        config.putObject("softwareConfig")
                .put("imageVersion", hosted.image)
                .putPOJO(
                        "optionalComponents",
                        hosted.applications.stream()
                                .filter(name -> name.matches("[A-Z]+"))
                                .toList())
                .putPOJO("properties", hosted.properties);
        if (hosted.nativePolicy != null) {
            config.putObject("autoscalingConfig").put("policyUri", parent + "/autoscalingPolicies/" + model.id());
        }
        if (hosted.gateway) {
            config.putObject("endpointConfig")
                    .putObject("httpPorts")
                    .put("YARN ResourceManager", sandbox.url() + "/gateway/yarn/" + model.id() + "/");
        }
        // The API leaves out a group that has no machines.
        for (WorkerPool pool : model.pools().stream()
                .filter(pool -> pool.requested() + pool.nodes() > 0)
                .toList()) {
            config.putObject(GROUPS.get(pool.id()))
                    .put("preemptibility", pool.market() == Market.SPOT ? "SPOT" : "NON_PREEMPTIBLE")
                    .put("numInstances", pool.requested())
                    .put("machineTypeUri", "n2-standard-8")
                    .putPOJO(
                            "instanceNames",
                            pool.joined().stream().map(Worker::host).toList())
                    .putObject("diskConfig")
                    .put("bootDiskSizeGb", 500)
                    .put("bootDiskType", "pd-balanced");
        }
        // The agent's report is undated, and as late as Monitoring's. A new cluster has none.
        model.visibleSince(Instant.EPOCH).stream()
                .reduce((older, newer) -> newer)
                .ifPresent(sample -> cluster.putObject("metrics").set("yarnMetrics", yarnMetrics(model, sample)));
        return cluster;
    }

    private static ObjectNode yarnMetrics(ClusterModel model, ClusterModel.Sample sample) {
        ObjectNode yarn = Json.object();
        FIGURES.forEach((key, name) -> yarn.put(
                "yarn-" + key,
                String.valueOf(sample.figures().getOrDefault(name, 0.0).longValue())));
        long draining = model.joined().filter(Worker::draining).count();
        return yarn.put("yarn-nodes-decommissioning", String.valueOf(draining));
    }

    private static Cluster.Operation update(Hosted cluster, Call call) {
        Map<String, Integer> targets = new TreeMap<>();
        for (String path : call.parameter("updateMask").split(",", -1)) {
            String pool = GROUPS.keySet().stream()
                    .filter(id -> path.replace("_", "").equalsIgnoreCase("config." + GROUPS.get(id) + ".numInstances"))
                    .findFirst()
                    .orElseThrow(() ->
                            new Refusal(400, INVALID, "The sandbox updates worker counts only, not '" + path + "'."));
            JsonNode count = call.json().at("/config/" + GROUPS.get(pool) + "/numInstances");
            targets.put(pool, count.asInt());
        }
        String requestId =
                call.query().getOrDefault("requestId", UUID.randomUUID().toString());
        Duration timeout = Text.parseDuration(call.query().getOrDefault("gracefulDecommissionTimeout", "0s"))
                .orElse(Duration.ofDays(2));
        Refusal.unless(requestId.matches("[\\w-]{1,40}"), INVALID, "The request id is malformed.");
        Refusal.unless(
                timeout.compareTo(Policy.LONGEST_DRAIN) <= 0,
                INVALID,
                "The graceful decommission timeout must be at most one day.");
        Refusal.unless(
                targets.getOrDefault("primary", 2) >= 2 && targets.getOrDefault("secondary", 0) >= 0,
                INVALID,
                "A cluster needs at least two primary workers.");
        Refusal.unless(cluster.state.equals("RUNNING"), "FAILED_PRECONDITION", "The cluster is not running.");
        int machines = cluster.model.nodes();
        int added = targets.entrySet().stream()
                .mapToInt(pool ->
                        pool.getValue() - cluster.model.pool(pool.getKey()).nodes())
                .sum();
        Refusal.unless(
                added <= 0 || added <= cluster.machineQuota - machines,
                INVALID,
                "Insufficient 'CPUS' quota. Requested " + 8.0 * added + ", available "
                        + 8.0 * (cluster.machineQuota - machines) + ".");
        return cluster.model
                .updates()
                .start(requestId, targets, timeout)
                .orElseThrow(
                        () -> new Refusal(400, "FAILED_PRECONDITION", "The cluster has another update in progress."));
    }

    private static JsonNode cancel(Hosted cluster, String name) {
        boolean running = cluster.model
                .updates()
                .current()
                .filter(operation -> operation.id().equals(name))
                .isPresent();
        Refusal.unless(
                running
                        && !cluster.image.matches(CANNOT_CANCEL)
                        && cluster.model.updates().cancel(),
                "FAILED_PRECONDITION",
                "The operation cannot be cancelled.");
        return Json.object();
    }

    private static JsonNode operation(String parent, Hosted cluster, Cluster.Operation operation) {
        ObjectNode json = Json.object().put("name", parent + "/operations/" + operation.id());
        json.set("metadata", metadata(cluster, "UPDATE"));
        if (operation.failure() != null) {
            json.putObject("error")
                    .put("code", operation.failure().contains("cancelled") ? 1 : 13)
                    .put("message", operation.failure())
                    .putArray("details")
                    .addObject()
                    .put("@type", "type.googleapis.com/google.rpc.ErrorInfo")
                    .put("reason", "UPDATE_FAILED");
        }
        return operation.done() ? json.put("done", true) : json;
    }

    private static JsonNode metadata(Hosted cluster, String type) {
        return Json.object()
                .put("@type", "type.googleapis.com/google.cloud.dataproc.v1.ClusterOperationMetadata")
                .put("clusterUuid", cluster.uuid)
                .put("operationType", type);
    }
}
