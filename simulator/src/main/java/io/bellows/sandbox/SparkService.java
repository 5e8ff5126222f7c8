package io.bellows.sandbox;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.json.Json;
import io.bellows.engine.readings.SparkApplication;
import io.bellows.model.SparkView;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Spark's REST API for each of a model's applications, as YARN's proxy serves it. Each host has one executor here. */
record SparkService(Sandbox sandbox) {
    static final Pattern PATH =
            Pattern.compile("(?:/gateway)?/yarn/([^/]+)/proxy/(\\w+)/api/v1/applications/\\w+/(.+)");
    private static final long OUTPUT_BYTES = (long) SparkView.OUTPUT_MB << 20;

    JsonNode serve(Call call, Matcher path) {
        SparkView app = sandbox.named(path.group(1)).model.spark(Duration.ofDays(1)).stream()
                .filter(running -> running.id().equals(path.group(2)) && running.answers())
                .findFirst()
                .orElseThrow(() -> new Refusal(404, "NOT_FOUND", path.group(2)));
        ArrayNode list = Json.object().arrayNode();
        String resource = path.group(3);
        switch (resource.replaceFirst("\\d+$", "N")) {
            case "environment" -> {
                String settings = """
                        {"sparkProperties": [["spark.dynamicAllocation.enabled", "true"], ["spark.executor.cores", "%s"],
                          ["spark.executor.memory", "%sm"], ["spark.executor.memoryOverhead", "1g"]]}""";
                return Json.parse(
                        settings.formatted(app.shape().slots(), app.shape().memoryMb() - 1024));
            }
            case "allexecutors" ->
                Stream.concat(
                                app.executors().keySet().stream(),
                                app.stages().flatMap(stage -> stage.outputs().keySet().stream()))
                        .distinct()
                        .forEach(worker -> list.addObject()
                                .put("id", worker.id())
                                .put("hostPort", worker.host() + ":7337")
                                .put("isActive", app.executors().containsKey(worker))
                                .put("activeTasks", app.executors().getOrDefault(worker, 0)));
            case "jobs" -> app.queries().forEach(query -> list.add(job(query)));
            case "stages" ->
                app.stages()
                        .filter(stage ->
                                stage.active() || !call.parameter("status").equals("active"))
                        .forEach(stage -> list.add(stage(stage)));
            case "stages/N" ->
                app.stages()
                        .filter(stage ->
                                resource.equals("stages/" + stage.tasks().id()))
                        .forEach(stage -> list.add(withOutputs(stage)));
            default -> throw new Refusal(404, "NOT_FOUND", resource);
        }
        return list;
    }

    private static ObjectNode job(SparkView.Query query) {
        ObjectNode job = Json.object()
                .put("jobId", query.id())
                .put("status", query.endedAt() == null ? "RUNNING" : "SUCCEEDED")
                .putPOJO(
                        "stageIds",
                        query.stages().stream().map(stage -> stage.tasks().id()).toList());
        return query.endedAt() == null ? job : job.put("completionTime", time(query.endedAt()));
    }

    private static String time(Instant time) {
        return time.toString().replace("Z", "GMT");
    }

    private static ObjectNode stage(SparkView.Stage stage) {
        SparkApplication.Stage tasks = stage.tasks();
        long runMillis = Math.round(1000 * requireNonNullElse(tasks.meanTaskSeconds(), 0.0) * tasks.finishedTasks());
        int outputs = stage.outputs().values().stream().reduce(0, Integer::sum);
        ObjectNode json = Json.object()
                .put("status", stage.active() ? "ACTIVE" : tasks.finishedTasks() > 0 ? "COMPLETE" : "PENDING")
                .put("stageId", tasks.id())
                .put("numTasks", tasks.waitingTasks() + tasks.runningTasks() + tasks.finishedTasks())
                .put("numActiveTasks", tasks.runningTasks())
                .put("numCompleteTasks", tasks.finishedTasks())
                .put("numCompletedIndices", tasks.finishedTasks())
                .put("executorRunTime", runMillis)
                .put("shuffleWriteBytes", OUTPUT_BYTES * outputs)
                .putPOJO("rddIds", List.of(tasks.id()));
        return tasks.firstTaskAt() == null ? json : json.put("firstTaskLaunchedTime", time(tasks.firstTaskAt()));
    }

    private static ObjectNode withOutputs(SparkView.Stage stage) {
        ObjectNode json = stage(stage);
        stage.outputs()
                .forEach((worker, count) -> json.withObjectProperty("executorSummary")
                        .putObject(worker.id())
                        .put("shuffleWrite", OUTPUT_BYTES * count));
        return json;
    }
}
