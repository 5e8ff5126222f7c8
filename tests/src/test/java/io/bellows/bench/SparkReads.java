package io.bellows.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import io.bellows.core.json.Json;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.testing.LambdaHost;
import io.bellows.testing.Rig;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** What a shrink costs the function on a crowded cluster: 50 applications that each remember 1,000 stages. */
final class SparkReads {
    private static final int APPLICATIONS = 50;
    private static final int STAGES = 1000;

    private SparkReads() {}

    static JsonNode run() throws Exception {
        HttpServer proxy = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        try (Rig rig = new Rig(Cloud.EMR, Instant.now().truncatedTo(ChronoUnit.SECONDS))) {
            AtomicLong served = new AtomicLong();
            Map<String, byte[]> replies = new ConcurrentHashMap<>();
            proxy.createContext("/", exchange -> {
                try (exchange) {
                    byte[] body = replies.computeIfAbsent(
                            exchange.getRequestURI().toString().replaceFirst(".*/application_\\w+/", ""),
                            resource -> reply(resource, rig).getBytes(UTF_8));
                    served.addAndGet(body.length);
                    exchange.sendResponseHeaders(200, body.length);
                    exchange.getResponseBody().write(body);
                }
            });
            proxy.setExecutor(task -> CompletableFuture.runAsync(task));
            proxy.start();
            rig.policy("{max: 20, demand: balanced, readSpark: true}");
            rig.cluster("j-CROWDED", 10, 0);
            rig.settings.put(
                    Settings.YARN, "http://127.0.0.1:" + proxy.getAddress().getPort() + "/yarn");
            try (LambdaHost function = new LambdaHost(rig.settings, LambdaHost.JAR, "io.bellows.aws.ScalingHandler")) {
                // A first event that leads to no pass lets the function start.
                function.invoke("{\"detail-type\": \"Nothing\"}");
                long start = System.nanoTime();
                JsonNode decision = Json.parse(function.invoke("{\"cluster\": \"emr:j-CROWDED\"}"));
                double seconds = (System.nanoTime() - start) / 1e9;
                return Json.object()
                        .put("applications", APPLICATIONS)
                        .put("stagesEach", STAGES)
                        .put("megabytesRead", served.get() >> 20)
                        .put("passSeconds", Bench.round(seconds))
                        .put("unread", decision.path("notes").toString().contains(" could not") ? 1 : 0)
                        .put("shareOfTheMemory", Bench.round(function.jvm().peakResidentMb() / 256.0))
                        .put("action", decision.path("action").asText())
                        .put("peakResidentMb", function.jvm().peakResidentMb());
            }
        } finally {
            proxy.stop(0);
        }
    }

    private static String reply(String resource, Rig rig) {
        if (resource.contains("cluster/apps")) {
            return IntStream.range(0, APPLICATIONS)
                    .mapToObj(number -> """
                {"id": "application_1_%d", "applicationType": "SPARK", "state": "RUNNING", "startedTime": 1}""".formatted(number))
                    .collect(joining(",", "{\"apps\": {\"app\": [", "]}}"));
        }
        if (resource.contains("/ws/")) {
            try {
                return Services.get(rig.sandbox.url() + resource.replace("/yarn", "/yarn/j-CROWDED"))
                        .toString();
            } catch (InterruptedException stopped) {
                throw new IllegalStateException(stopped);
            }
        }
        return switch (resource.replaceFirst("(\\d+\\?|\\?details).*", "")) {
            case "environment" ->
                "{\"sparkProperties\": [[\"spark.dynamicAllocation.enabled\", \"true\"]],  \"padding\": \""
                        + "x".repeat(84_000) + "\"}";
            case "allexecutors" ->
                "[{\"id\": \"1\", \"hostPort\": \"worker-3:7337\", \"isActive\": true, \"activeTasks\": 1}]";
            case "jobs" ->
                IntStream.range(0, STAGES / 2).mapToObj(SparkReads::job).collect(joining(",", "[", "]"));
            case "stages" ->
                IntStream.range(0, STAGES).mapToObj(SparkReads::stage).collect(joining(",", "[", "]"));
            case "stages/" -> "[" + stage(STAGES - 2) + "]";
            case "stages?status=active" -> "[" + stage(STAGES - 1) + "]";
            default -> "[]";
        };
    }

    /** Only the last job still runs. The others ended long ago. */
    private static String job(int id) {
        return Json.write(Json.object()
                .put("jobId", id)
                .put("status", id == STAGES / 2 - 1 ? "RUNNING" : "SUCCEEDED")
                .put("completionTime", "2026-03-02T09:06:00.799GMT")
                .putPOJO("stageIds", List.of(2 * id, 2 * id + 1)));
    }

    /** As long as a real one, which has about fifty counters and a stack trace. */
    private static String stage(int id) {
        ObjectNode stage = Json.object()
                .put("status", id == STAGES - 1 ? "ACTIVE" : "COMPLETE")
                .put("stageId", id)
                .put("numTasks", 1)
                .put("numActiveTasks", id == STAGES - 1 ? 1 : 0)
                .put("shuffleWriteBytes", id % 2 == 0 ? 1 << 20 : 0)
                .put("details", "at org.apache.spark.sql.Dataset.collect ".repeat(25))
                .putPOJO("rddIds", List.of(id));
        IntStream.range(0, 50).forEach(counter -> stage.put("shuffleRemoteCounter" + counter, counter * 1000));
        stage.putObject("executorSummary").putObject("1").put("shuffleWrite", 1 << 20);
        return Json.write(stage);
    }
}
