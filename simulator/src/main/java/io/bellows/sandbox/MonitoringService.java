package io.bellows.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.json.Json;
import io.bellows.engine.Cloud;
import io.bellows.policy.Metrics;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Cloud Monitoring's {@code timeSeries.list}, in its own names and units, one status a page. */
record MonitoringService(Sandbox sandbox) {
    private static final String PREFIX = "dataproc.googleapis.com/cluster/";
    private static final Pattern FILTER =
            Pattern.compile("metric\\.type = \"([^\"]+)\"(?: AND \\w+\\.labels\\.\\w+ = \"([^\"]+)\")?");
    private static final Map<String, Map<String, String>> TYPES = Map.ofEntries(
            Map.entry(
                    "yarn/memory_size",
                    Map.ofEntries(
                            Map.entry("allocated", Metrics.MEMORY_ALLOCATED),
                            Map.entry("available", Metrics.MEMORY_AVAILABLE),
                            Map.entry("reserved", Metrics.MEMORY_RESERVED))),
            Map.entry("yarn/pending_memory_size", Map.of("", Metrics.MEMORY_PENDING)),
            Map.entry(
                    "yarn/virtual_cores",
                    Map.ofEntries(
                            Map.entry("allocated", Metrics.VCORES_ALLOCATED),
                            Map.entry("available", Metrics.VCORES_AVAILABLE),
                            Map.entry("pending", Metrics.VCORES_PENDING))),
            Map.entry(
                    "yarn/containers",
                    Map.of("allocated", Metrics.CONTAINERS_ALLOCATED, "pending", Metrics.CONTAINERS_PENDING)),
            Map.entry("yarn/apps", Map.of("running", Metrics.APPS_RUNNING, "pending", Metrics.APPS_PENDING)),
            Map.entry("yarn/nodemanagers", Map.of("active", Metrics.ACTIVE_NODES)),
            Map.entry(
                    "hdfs/storage_capacity",
                    Map.of("used", Metrics.HDFS_UTILIZATION, "remaining", Metrics.HDFS_UTILIZATION)));

    JsonNode serve(Call call) {
        Matcher filter = FILTER.matcher(call.parameter("filter"));
        Refusal.unless(
                filter.matches() && !call.parameter("interval.endTime").isEmpty(),
                "INVALID_ARGUMENT",
                "The sandbox takes one metric type, at most one label, and an interval.");
        String type = filter.group(1);
        List<Map.Entry<String, String>> statuses =
                List.copyOf(new TreeMap<>(TYPES.getOrDefault(type.replace(PREFIX, ""), Map.of("", type))).entrySet());
        int page = Integer.parseInt("0" + call.parameter("pageToken"));
        String named = filter.group(2);
        Map.Entry<String, String> status = statuses.get(page);
        List<ObjectNode> series = sandbox.all(Cloud.DATAPROC)
                .filter(cluster -> named == null || named.equals(cluster.uuid) || named.equals(cluster.model.id()))
                .flatMap(cluster -> series(cluster, type, status.getKey(), status.getValue(), call).stream())
                .toList();
        ObjectNode answer = series.isEmpty() ? Json.object() : Json.object().putPOJO("timeSeries", series);
        return page + 1 < statuses.size() ? answer.put("nextPageToken", String.valueOf(page + 1)) : answer;
    }

    private static Optional<ObjectNode> series(Hosted cluster, String type, String status, String name, Call call) {
        List<ObjectNode> points = cluster.samplesSince(Instant.parse(call.parameter("interval.startTime")))
                .filter(sample -> sample.figures().containsKey(name))
                .map(sample -> Json.object()
                        .putPOJO("interval", Map.of("endTime", sample.time()))
                        .putPOJO("value", value(type, status, sample.figures().getOrDefault(name, 0.0))))
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.reverse(points);
        ObjectNode series =
                Json.object().putPOJO("points", call.parameter("view").equals("HEADERS") ? List.of() : points);
        series.putObject("metric")
                .put("type", type)
                .putPOJO("labels", status.isEmpty() ? Map.of() : Map.of("status", status));
        series.withObject("/resource/labels")
                .put("region", cluster.ref().region())
                .put("cluster_name", cluster.model.id())
                .put("cluster_uuid", cluster.uuid);
        return points.isEmpty() ? Optional.empty() : Optional.of(series);
    }

    /**
     * Memory comes in GiB, and HDFS is taken to hold 100 of them. Dataproc's counts are whole numbers, sent as text.
     */
    private static ObjectNode value(String type, String status, double figure) {
        if (type.endsWith("_size")) {
            return Json.object().put("doubleValue", figure / 1024);
        }
        if (type.endsWith("_capacity") || !type.startsWith(PREFIX)) {
            return Json.object().put("doubleValue", status.equals("remaining") ? 100 - figure : figure);
        }
        return Json.object().put("int64Value", String.valueOf((long) figure));
    }
}
