package io.bellows.core.internal.spark;

import io.bellows.core.internal.http.ClusterHttp;
import io.bellows.policy.internal.Text;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds out which hosts run an application's tasks, and which hold data that it still needs. */
final class NeededData {
    private static final double MB = 1 << 20;

    /** What the application has on one host. */
    record Use(int tasks, double megabytes) {
        Use plus(Use other) {
            return new Use(tasks + other.tasks, megabytes + other.megabytes);
        }
    }

    private final SparkApi api;
    private final Map<String, Use> byHost = new HashMap<>();
    private final Map<String, String> hosts = new HashMap<>();

    private NeededData(SparkApi api) {
        this.api = api;
    }

    /** Throws if any of the data cannot be placed, because an answer that leaves some out would pass for the whole. */
    static Map<String, Use> byHost(SparkApi api) throws IOException {
        NeededData data = new NeededData(api);
        // A task that ends between two of these calls must be seen as running in the first, or as output in a later
        // one.
        data.readExecutors();
        for (SparkApi.Stage writer : data.neededWriters()) {
            data.locate(writer.stageId());
        }
        return data.byHost;
    }

    private void readExecutors() throws IOException {
        for (SparkApi.Executor executor : api.list("allexecutors", SparkApi.Executor.class)) {
            String host = executor.hostPort().replaceFirst(":\\d+$", "");
            hosts.put(executor.id(), host);
            if (executor.isActive()) {
                // Memory is in use with nothing cached too, so only the count of blocks says whether any is.
                double cached =
                        executor.rddBlocks() > 0 ? Math.max(1, executor.memoryUsed() + executor.diskUsed()) / MB : 0;
                byHost.merge(host, new Use(Math.max(0, executor.activeTasks()), cached), Use::plus);
            }
        }
    }

    /** The stages whose output a running job may read. Adaptive SQL runs each shuffle as a job of its own, which has ended. */
    private List<SparkApi.Stage> neededWriters() throws IOException {
        Set<Integer> ofRunningQueries = new HashSet<>();
        for (SparkApi.Execution query : queries()) {
            ofRunningQueries.addAll(query.status().equals("RUNNING") ? query.successJobIds() : List.of());
        }
        List<SparkApi.Job> jobs =
                api.list(ofRunningQueries.isEmpty() ? "jobs?status=running" : "jobs", SparkApi.Job.class);
        if (!jobs.stream().map(SparkApi.Job::jobId).collect(Collectors.toSet()).containsAll(ofRunningQueries)) {
            throw new IOException("it has forgotten a job of a running query; raise spark.ui.retainedJobs");
        }
        Set<Integer> live = jobs.stream()
                .filter(job -> job.status().equals("RUNNING") || ofRunningQueries.contains(job.jobId()))
                .flatMap(job -> job.stageIds().stream())
                .collect(Collectors.toSet());
        if (live.isEmpty()) {
            return List.of();
        }
        List<SparkApi.Stage> stages = api.list("stages", SparkApi.Stage.class);
        List<SparkApi.Stage> ofLive =
                stages.stream().filter(stage -> live.contains(stage.stageId())).toList();
        Set<Integer> rdds = ofLive.stream().map(SparkApi.Stage::lastRdd).collect(Collectors.toSet());
        List<SparkApi.Stage> writers = stages.stream()
                .filter(stage -> stage.shuffleWriteBytes() > 0 && rdds.contains(stage.lastRdd()))
                .toList();
        if (ofLive.stream().map(SparkApi.Stage::stageId).distinct().count() < live.size()
                || mayReuseAForgottenStage(stages, ofLive)) {
            throw new IOException("it has forgotten a stage whose output may be needed; raise spark.ui.retainedStages");
        }
        return writers.stream()
                .filter(writer -> writers.stream()
                        .noneMatch(
                                other -> other.stageId() == writer.stageId() && other.attemptId() < writer.attemptId()))
                .toList();
    }

    /** Spark drops its oldest stages. A stage that has not run, and whose RDD is as old as those, may stand for one of them. */
    private static boolean mayReuseAForgottenStage(List<SparkApi.Stage> stages, List<SparkApi.Stage> ofLive) {
        Set<Integer> ids = stages.stream().map(SparkApi.Stage::stageId).collect(Collectors.toSet());
        List<SparkApi.Stage> ran = stages.stream()
                .filter(stage -> !stage.status().matches("PENDING|SKIPPED"))
                .toList();
        Set<Integer> known = ran.stream().map(SparkApi.Stage::lastRdd).collect(Collectors.toSet());
        int firstLive = ofLive.stream().mapToInt(SparkApi.Stage::stageId).min().orElse(0);
        int newestEarlierRdd = ran.stream()
                .filter(stage -> stage.stageId() < firstLive)
                .mapToInt(SparkApi.Stage::lastRdd)
                .max()
                .orElse(Integer.MAX_VALUE);
        return IntStream.range(0, firstLive).anyMatch(id -> !ids.contains(id))
                && ofLive.stream()
                        .anyMatch(stage -> !known.contains(stage.lastRdd()) && stage.lastRdd() < newestEarlierRdd);
    }

    /** By default Spark lists only its oldest twenty. An application that has never used SQL has no such page. */
    private List<SparkApi.Execution> queries() throws IOException {
        try {
            return api.list("sql?details=false&planDescription=false&offset=0&length=100000", SparkApi.Execution.class);
        } catch (ClusterHttp.Refused refused) {
            if (refused.status != 404) {
                throw refused;
            }
            return List.of();
        }
    }

    private void locate(int stageId) throws IOException {
        boolean placed = false;
        for (SparkApi.Stage attempt :
                api.list("stages/" + stageId + "?details=true&taskStatus=running", SparkApi.Stage.class)) {
            for (Map.Entry<String, SparkApi.Written> written :
                    attempt.executorSummary().entrySet()) {
                if (written.getValue().shuffleWrite() > 0) {
                    byHost.merge(
                            hostOf(written.getKey(), attempt),
                            new Use(0, written.getValue().shuffleWrite() / MB),
                            Use::plus);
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
        int page = 1000;
        for (int offset = 0; !hosts.containsKey(executor) && offset < stage.numTasks(); offset += page) {
            api.list(
                            "stages/" + stage.stageId() + "/" + stage.attemptId() + "/taskList?offset=" + offset
                                    + "&length=" + page,
                            SparkApi.Task.class)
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
