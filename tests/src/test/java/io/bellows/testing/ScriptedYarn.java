package io.bellows.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import io.bellows.core.json.Json;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A ResourceManager and its proxy on loopback, whose answers a test writes. Its nodes are named as the sandbox names them:
 * {@code worker-1} and {@code worker-2} are the core nodes.
 */
public final class ScriptedYarn implements AutoCloseable {
    public static final int NODE_MB = 24_576;
    public static final int CONTAINER_MB = 3072;

    /** The containers of each node, by its number. */
    public final Map<Integer, Integer> containers = new TreeMap<>();

    public final Set<Integer> draining = new TreeSet<>();
    public final List<Application> applications = new ArrayList<>();

    /** Answers that take the place of the true ones, by a pattern that their address contains. A number is a status. */
    public final Map<String, Object> overrides = new ConcurrentHashMap<>();

    public final List<String> asked = new CopyOnWriteArrayList<>();
    private final HttpServer server;

    /** An application with its master on the first core node. */
    public final class Application {
        public final ObjectNode inYarn = Json.object();
        public final Map<String, String> properties = new TreeMap<>(Map.of("spark.dynamicAllocation.enabled", "true"));
        public final ArrayNode executors = Json.object().arrayNode();
        public final ArrayNode jobs = Json.object().arrayNode();
        public final ArrayNode stages = Json.object().arrayNode();
        public final ArrayNode queries = Json.object().arrayNode();

        /** Other pages of its API, by their paths. */
        public final Map<String, JsonNode> pages = new HashMap<>(Map.of("storage/rdd", Json.parse("[]")));

        private Application(String type, Instant started) {
            inYarn.put("id", "application_1_000" + (applications.size() + 1))
                    .put("applicationType", type)
                    .put("state", "RUNNING")
                    .put("startedTime", started.toEpochMilli())
                    .put("amHostHttpAddress", "worker-1:8042");
            executors
                    .addObject()
                    .put("id", "driver")
                    .put("hostPort", "master:4040")
                    .put("isActive", true);
            runOn(1);
        }

        public String id() {
            return inYarn.path("id").asText();
        }

        /** Gives it a container on each of these nodes. */
        public Application runOn(int... nodes) {
            Arrays.stream(nodes).forEach(node -> containers.merge(node, 1, Integer::sum));
            int count = inYarn.path("runningContainers").asInt() + nodes.length;
            inYarn.put("runningContainers", count).put("allocatedMB", count * CONTAINER_MB);
            return this;
        }

        /** An idle executor, whose id is its node's number. */
        public ObjectNode executor(int node) {
            runOn(node);
            return released(node).put("isActive", true);
        }

        public ObjectNode released(int node) {
            return executors
                    .addObject()
                    .put("id", "" + node)
                    .put("hostPort", "worker-" + node + ":7337")
                    .put("isActive", false);
        }

        /** A stage that ends in the RDD of its own number, and has written a gigabyte on each of these nodes. */
        public ObjectNode stage(int id, String status, int... nodes) {
            ObjectNode stage = stages.addObject()
                    .put("stageId", id)
                    .put("status", status)
                    .put("numTasks", Math.max(1, nodes.length))
                    .put("numCompletedIndices", nodes.length)
                    .put("shuffleWriteBytes", (long) nodes.length << 30);
            stage.putArray("rddIds").add(id);
            for (int node : nodes) {
                if (!executors.findValuesAsText("id").contains("" + node)) {
                    released(node).put("totalShuffleWrite", 1 << 30);
                }
                stage.withObjectProperty("executorSummary").putObject("" + node).put("shuffleWrite", 1 << 30);
            }
            return stage;
        }

        /** A job that ended at that time, or that is running if there is none. */
        public ObjectNode job(Instant ended, Integer... stageIds) {
            ObjectNode job = Json.object()
                    .put("jobId", jobs.size())
                    .put("status", ended == null ? "RUNNING" : "SUCCEEDED")
                    .putPOJO("stageIds", List.of(stageIds));
            jobs.add(job);
            return ended == null
                    ? job
                    : job.put("completionTime", ended.toString().replace("Z", "GMT"));
        }

        public void query(String status, List<Integer> runningJobs, List<Integer> successfulJobs) {
            queries.addObject()
                    .put("status", status)
                    .putPOJO("runningJobIds", runningJobs)
                    .putPOJO("successJobIds", successfulJobs);
        }

        private Object page(String path, String query) {
            Predicate<JsonNode> shown = stage -> path.equals("stages")
                    ? !query.contains("active") || stage.path("status").asText().equals("ACTIVE")
                    : path.equals("stages/" + stage.path("stageId"));
            return switch (path.replaceFirst("^stages/\\d+$", "stages")) {
                case "environment" ->
                    Map.of(
                            "sparkProperties",
                            properties.entrySet().stream()
                                    .map(pair -> List.of(pair.getKey(), pair.getValue()))
                                    .toList());
                case "allexecutors" -> executors;
                case "jobs" -> jobs;
                case "sql" -> queries.isEmpty() ? 404 : queries;
                case "stages" -> stages.valueStream().filter(shown).toList();
                default -> pages.containsKey(path) ? pages.get(path) : (Object) 404;
            };
        }
    }

    public ScriptedYarn(int nodes) {

        IntStream.rangeClosed(1, nodes).forEach(node -> containers.put(node, 0));
        server = ScriptedServer.start(exchange -> {
            try (exchange) {
                Object answer = answer(exchange.getRequestURI());
                byte[] body = Json.write(answer).getBytes(UTF_8);
                exchange.getResponseHeaders().add("Connection", "close");
                exchange.sendResponseHeaders(answer instanceof Integer status ? status : 200, body.length);
                exchange.getResponseBody().write(body);
            }
        });
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    public Application start(String type, Instant started) {
        Application application = new Application(type, started);
        applications.add(application);
        return application;
    }

    public void endAll() {
        applications.clear();
        containers.replaceAll((node, count) -> 0);
    }

    private Object answer(URI url) {
        asked.add(url.toString());
        for (String pattern : overrides.keySet()) {
            if (Pattern.compile(pattern).matcher(url.toString()).find()) {
                return overrides.get(pattern);
            }
        }
        return switch (url.getPath()) {
            case "/ws/v1/cluster/metrics" -> Map.of("clusterMetrics", metrics());
            case "/ws/v1/cluster/nodes" ->
                Map.of(
                        "nodes",
                        Map.of(
                                "node",
                                containers.keySet().stream().map(this::node).toList()));
            case "/ws/v1/cluster/apps" ->
                Map.of(
                        "apps",
                        Map.of(
                                "app",
                                applications.stream().map(each -> each.inYarn).toList()));
            default ->
                applications.stream()
                        .filter(application -> url.getPath().startsWith("/proxy/" + application.id() + "/"))
                        .map(application -> application.page(
                                url.getPath().replaceFirst(".*/applications/\\w+/", ""),
                                String.valueOf(url.getQuery())))
                        .findFirst()
                        .orElse(404);
        };
    }

    private ObjectNode metrics() {
        int count = containers.values().stream().mapToInt(each -> each).sum();
        return Json.object()
                .put("appsRunning", applications.size())
                .put("containersAllocated", count)
                .put("containersPending", 0)
                .put("allocatedMB", count * CONTAINER_MB)
                .put("availableMB", containers.size() * NODE_MB - count * CONTAINER_MB)
                .put("pendingMB", 0)
                .put("totalMB", containers.size() * NODE_MB)
                .put("activeNodes", containers.size() - draining.size());
    }

    private ObjectNode node(int number) {
        int count = containers.get(number);
        return Json.object()
                .put("id", "worker-" + number + ":8041")
                .put("nodeHostName", "worker-" + number)
                .put("nodeHTTPAddress", "worker-" + number + ":8042")
                .put("state", draining.contains(number) ? "DECOMMISSIONING" : "RUNNING")
                .put("numContainers", count)
                .put("usedMemoryMB", count * CONTAINER_MB)
                .put("availMemoryMB", NODE_MB - count * CONTAINER_MB)
                .put("usedVirtualCores", count)
                .put("availableVirtualCores", 8 - count);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
