package io.bellows.core.sources.spark;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.engine.readings.SparkApplication;
import io.bellows.policy.Text;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds out which hosts run an application's tasks, and which hold data that it still needs. */
final class NeededData {
    /** Each stage takes a call to locate, and each RDD a call to look up. Beyond this many, a wider answer is given. */
    private static final int MOST_CALLS = 50;

    private final SparkApi api;
    private final SparkSettings settings;
    private final Map<String, Use> byHost = new TreeMap<>();
    private final Map<String, String> hosts = new HashMap<>();
    private final List<SparkApi.Executor> executors;
    private final List<SparkApi.Job> jobs;
    private final Optional<String> steady;
    private @Nullable List<SparkApi.Stage> stages;

    /**
     * Asks the application. Throws if any of its data cannot be placed.
     *
     * @param active the stages that it has just said are active
     */
    NeededData(SparkApi api, SparkSettings settings, List<SparkApplication.Stage> active, Duration keepFor, Instant now)
            throws IOException {
        this.api = api;
        this.settings = settings;
        // A task that ends between two calls must show as running in the first, or as output in a later one.
        executors = api.list("allexecutors", SparkApi.Executor.class);
        List<SparkApi.Execution> queries = api.queries();
        jobs = api.list("jobs", SparkApi.Job.class);
        requireAgreement(active);
        steady = settings.steady() == null ? whyAStream() : Optional.of(settings.steady());
        placeExecutors();
        placeServedBlocks();
        NeededStages needed = new NeededStages(queries, jobs, keepFor, now);
        placeOutput(needed.none() ? List.of() : needed.writers(stages()));
    }

    /** What the application has on each host that it has ever had an executor on. */
    Map<String, Use> byHost() {
        return byHost;
    }

    /** Why its executors do not leave when they are idle, if they do not. */
    Optional<String> steady() {
        return steady;
    }

    long activeExecutors() {
        return executors.stream()
                .filter(executor -> executor.isActive() && !executor.isDriver())
                .count();
    }

    private void requireAgreement(List<SparkApplication.Stage> active) throws IOException {
        Set<Integer> ofJobs =
                jobs.stream().flatMap(job -> job.stageIds().stream()).collect(Collectors.toSet());
        for (SparkApplication.Stage stage : active) {
            if (!ofJobs.contains(stage.id())) {
                throw new SparkApi.Contradiction(
                        "its stage " + stage.id() + " is active, and belongs to none of its jobs");
            }
            if (stage.runningTasks() > 0 && executors.stream().allMatch(SparkApi.Executor::isDriver)) {
                throw new SparkApi.Contradiction("its stage " + stage.id() + " runs tasks, and it lists no executor");
            }
        }
    }

    private Optional<String> whyAStream() throws IOException {
        boolean streams = jobs.stream().anyMatch(SparkApi.Job::isBatchOfAStream)
                || api.find("streaming/statistics").filter(JsonNode::isObject).isPresent();
        return streams ? Optional.of("it runs a stream") : Optional.empty();
    }

    private List<SparkApi.Stage> stages() throws IOException {
        if (stages == null) {
            stages = api.list("stages", SparkApi.Stage.class);
        }
        return stages;
    }

    private void add(String host, Use use) {
        byHost.merge(host, use, Use::plus);
    }

    private void placeExecutors() {
        for (SparkApi.Executor executor : executors) {
            hosts.put(executor.id(), executor.host());
            if (executor.isDriver()) {
                continue;
            }
            Use tasks = new Use(Math.max(0, executor.activeTasks()), 0, Instant.MIN, steady.isPresent());
            add(executor.host(), executor.isActive() ? tasks : Use.NOTHING);
            // Memory is in use with nothing cached too, so only the count of blocks says whether any is.
            if (executor.isActive() && executor.rddBlocks() > 0) {
                add(executor.host(), Use.ofBlocks(executor.memoryUsed() + executor.diskUsed()));
            }
        }
    }

    /** A released executor's entry keeps its last count of blocks for good, so it counts only while some RDD is persisted. */
    private void placeServedBlocks() throws IOException {
        if (!settings.servesBlocks()) {
            return;
        }
        List<SparkApi.Executor> released = executors.stream()
                .filter(executor -> !executor.isActive() && executor.rddBlocks() > 0 && executor.diskUsed() > 0)
                .toList();
        if ((released.isEmpty() && remembersEveryExecutor()) || !anyRddIsPersisted()) {
            return;
        }
        if (!remembersEveryExecutor()) {
            throw new IOException(
                    "it may have forgotten executors whose blocks are still served; raise spark.ui.retainedDeadExecutors");
        }
        released.forEach(executor -> add(executor.host(), Use.ofBlocks(executor.diskUsed())));
    }

    private boolean remembersEveryExecutor() {
        return executors.stream().filter(executor -> !executor.isActive()).count() < settings.deadExecutorsKept();
    }

    /** The list leaves out an RDD whose blocks are all with released executors. Its own page answers until it is unpersisted. */
    private boolean anyRddIsPersisted() throws IOException {
        if (!api.list("storage/rdd", JsonNode.class).isEmpty()) {
            return true;
        }
        List<Integer> rdds = stages().stream()
                .flatMap(stage -> stage.rddIds().stream())
                .distinct()
                .toList();
        if (rdds.size() > MOST_CALLS || stages().stream().noneMatch(stage -> stage.stageId() == 0)) {
            return true;
        }
        for (int rdd : rdds) {
            if (api.find("storage/rdd/" + rdd).isPresent()) {
                return true;
            }
        }
        return false;
    }

    private void placeOutput(List<NeededStages.Writer> writers) throws IOException {
        if (writers.size() > MOST_CALLS && remembersEveryExecutor()) {
            placeRoughly(writers);
            return;
        }
        for (NeededStages.Writer writer : writers) {
            locate(writer);
        }
    }

    /** The output can only be with executors that have written some, and that were still there when these stages began. */
    private void placeRoughly(List<NeededStages.Writer> writers) {
        for (SparkApi.Executor executor : executors) {
            Instant left = SparkApi.time(executor.removeTime()).orElse(Instant.MAX);
            writers.stream()
                    .filter(writer -> executor.totalShuffleWrite() > 0
                            && SparkApi.time(writer.stage().firstTaskLaunchedTime())
                                    .filter(left::isBefore)
                                    .isEmpty())
                    .map(NeededStages.Writer::until)
                    .max(Comparator.naturalOrder())
                    .ifPresent(until -> add(executor.host(), Use.ofData(executor.totalShuffleWrite(), until)));
        }
    }

    private void locate(NeededStages.Writer writer) throws IOException {
        int stageId = writer.stage().stageId();
        boolean placed = false;
        for (SparkApi.Stage attempt :
                api.list("stages/" + stageId + "?details=true&taskStatus=running", SparkApi.Stage.class)) {
            for (Map.Entry<String, SparkApi.Written> written :
                    attempt.executorSummary().entrySet()) {
                long bytes = written.getValue().shuffleWrite();
                if (bytes > 0) {
                    add(hostOf(written.getKey(), attempt), Use.ofData(bytes, writer.until()));
                    placed = true;
                }
            }
        }
        if (!placed) {
            throw new IOException("it does not say where the output of stage " + stageId + " is");
        }
    }

    /** Spark keeps only its last hundred dead executors, but the tasks that they ran still name their hosts. */
    private String hostOf(String executor, SparkApi.Stage stage) throws IOException {
        String tasks = "stages/" + stage.stageId() + "/" + stage.attemptId() + "/taskList";
        int page = 1000;
        for (int offset = 0; !hosts.containsKey(executor) && offset < stage.numTasks(); offset += page) {
            api.list(tasks + "?offset=" + offset + "&length=" + page, SparkApi.Task.class)
                    .forEach(task -> hosts.putIfAbsent(task.executorId(), task.host()));
        }
        String host = hosts.get(executor);
        if (host == null) {
            throw new IOException("it has forgotten where executor " + Text.quote(executor)
                    + " ran; raise spark.ui.retainedDeadExecutors");
        }
        return host;
    }
}
