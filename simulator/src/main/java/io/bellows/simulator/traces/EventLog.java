package io.bellows.simulator.traces;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.bellows.core.BadInput;
import io.bellows.core.cloud.Property;
import io.bellows.core.sources.spark.SparkSettings;
import io.bellows.engine.Cloud;
import io.bellows.model.SparkApp;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns one application's events into queries of stages. It holds one event at a time, and a number for each task. */
final class EventLog {
    /** Reads only the fields below. The rest, such as plans and task metrics, is skipped as it streams by. */
    private static final ObjectReader EVENTS = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(20_000)
                            .maxStringLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build()
            .readerFor(Event.class);

    record Event(
            @JsonProperty("Event") @Nullable String kind,
            @JsonProperty("App ID") @Nullable String appId,
            @JsonProperty("App Attempt ID") @Nullable String attempt,
            @JsonProperty("Job ID") int job,
            @JsonProperty("Submission Time") long submitted,
            @JsonProperty("Stage Infos") @Nullable List<StageInfo> stages,
            @JsonProperty("Properties") @Nullable Properties properties,
            @JsonProperty("Stage ID") int stage,
            @JsonProperty("Task Type") @Nullable String taskType,
            @JsonProperty("Task End Reason") @Nullable EndReason end,
            @JsonProperty("Task Info") @Nullable TaskInfo task,
            @JsonProperty("Stage Attempt ID") int stageAttempt,
            @JsonProperty("Timestamp") long time,
            @JsonProperty("Executor ID") @Nullable String executor,
            @JsonProperty("Spark Properties") @Nullable Map<String, String> settings) {}

    record StageInfo(
            @JsonProperty("Stage ID") int id,
            @JsonProperty("Number of Tasks") int tasks,
            @JsonProperty("Parent IDs") @Nullable List<Integer> parents,
            @JsonProperty("RDD Info") @Nullable List<Rdd> rdds) {}

    record Rdd(@JsonProperty("RDD ID") int id) {}

    record Properties(
            @JsonProperty("spark.sql.execution.id") @Nullable
            String execution) {}

    record EndReason(@JsonProperty("Reason") @Nullable String reason) {}

    record TaskInfo(
            @JsonProperty("Index") int index,
            @JsonProperty("Partition ID") @Nullable Integer partition,
            @JsonProperty("Launch Time") long launched,
            @JsonProperty("Finish Time") long finished) {}

    /** A stage as its first job listed it, and the first success of each of its tasks. */
    private static final class Stage {
        final String query;
        final long submitted;
        final List<Integer> parents;
        final int lastRdd;
        final int tasks;
        final BitSet done = new BitSet();
        final List<Double> seconds = new ArrayList<>();
        boolean writesShuffle;
        long ended;

        Stage(String query, long submitted, StageInfo info) {
            this.query = query;
            this.submitted = submitted;
            parents = requireNonNullElse(info.parents(), List.of());
            lastRdd = requireNonNullElse(info.rdds(), List.<Rdd>of()).stream()
                    .mapToInt(Rdd::id)
                    .max()
                    .orElse(-1 - info.id());
            tasks = info.tasks();
        }
    }

    private final NavigableMap<Integer, Stage> stages = new TreeMap<>();
    private final Map<String, Long> executorsSince = new HashMap<>();
    private Map<String, String> settings = Map.of();
    private long executorMillis;
    private long firstMillis = Long.MAX_VALUE;
    private long lastMillis;
    private final String file;
    private String name;

    /** The tasks whose job began in a part of the log that is missing. */
    int orphans;

    EventLog(String file) {
        this.file = file;
        name = file;
    }

    /** Keeps the events that came before any error. */
    void read(InputStream text) throws IOException {
        try (MappingIterator<Event> events = EVENTS.readValues(text)) {
            while (events.hasNextValue()) {
                Event event = events.nextValue();
                switch (event == null ? "" : String.valueOf(event.kind())) {
                    case "SparkListenerApplicationStart" ->
                        name = event.appId() == null ? name : event.appId() + "/" + event.attempt();
                    case "SparkListenerJobStart" -> jobStarted(event);
                    case "SparkListenerTaskEnd" -> taskEnded(event);
                    case "SparkListenerEnvironmentUpdate" -> settings = requireNonNullElse(event.settings(), settings);
                    case "SparkListenerExecutorAdded" ->
                        executorsSince.put(String.valueOf(event.executor()), event.time());
                    case "SparkListenerExecutorRemoved" ->
                        executorMillis += event.time()
                                - requireNonNullElse(
                                        executorsSince.remove(String.valueOf(event.executor())), event.time());
                    default -> {}
                }
                if (event != null) {
                    saw(event.time());
                    saw(event.submitted());
                    saw(event.task() == null ? 0 : event.task().finished());
                }
            }
        }
    }

    private void saw(long millis) {
        if (millis >= 1_000_000_000L && millis < 10_000_000_000L) {
            throw new BadInput(
                    file + ": the time " + millis + " is in seconds; keep the milliseconds that Spark writes");
        }
        firstMillis = millis > 0 ? Math.min(firstMillis, millis) : firstMillis;
        lastMillis = Math.max(lastMillis, millis);
    }

    /** The jobs of one SQL execution are one query. */
    private void jobStarted(Event job) {
        String execution = job.properties() == null ? null : job.properties().execution();
        String query = execution == null ? "job " + job.job() : "sql " + execution;
        requireNonNullElse(job.stages(), List.<StageInfo>of())
                .forEach(info -> stages.putIfAbsent(info.id(), new Stage(query, job.submitted(), info)));
    }

    private void taskEnded(Event event) {
        Stage stage = stages.get(event.stage());
        TaskInfo task = event.task();
        if (task == null || event.end() == null || !"Success".equals(event.end().reason())) {
            return;
        }
        if (stage == null) {
            orphans++;
            return;
        }
        // Before Spark 3.3 a task does not name its partition, and only in a stage's first attempt is its index that.
        boolean named = task.partition() != null && task.partition() >= 0;
        int partition = named
                ? requireNonNull(task.partition())
                : event.stageAttempt() == 0 ? task.index() : stage.done.nextClearBit(0);
        if (partition >= 0
                && !stage.done.get(partition)
                && (named || event.stageAttempt() == 0 || partition < stage.tasks)) {
            stage.done.set(partition);
            stage.seconds.add(Math.max(0, task.finished() - task.launched()) / 1000.0);
            stage.writesShuffle = "ShuffleMapTask".equals(event.taskType());
            stage.ended = Math.max(stage.ended, task.finished());
        }
    }

    /**
     * When a query began depended on the cluster that ran it, so each keeps only its pause after the last one that had
     * ended by then. Those that overlapped stay side by side.
     */
    Optional<SparkApp> application() {
        Map<String, List<Stage>> byQuery = stages.values().stream()
                .filter(stage -> !stage.seconds.isEmpty())
                .collect(Collectors.groupingBy(stage -> stage.query, LinkedHashMap::new, Collectors.toList()));
        List<SparkApp.Query> queries = new ArrayList<>();
        NavigableMap<Long, Integer> byEnd = new TreeMap<>();
        for (List<Stage> query : byQuery.values()) {
            long began =
                    query.stream().mapToLong(stage -> stage.submitted).min().orElseThrow();
            Map.Entry<Long, Integer> before = byEnd.floorEntry(began);
            queries.add(
                    before == null
                            ? new SparkApp.Query(began / 1000.0, -1, 0, graph(query))
                            : new SparkApp.Query(
                                    queries.get(before.getValue()).submitSeconds(),
                                    before.getValue(),
                                    (began - before.getKey()) / 1000.0,
                                    graph(query)));
            byEnd.put(query.stream().mapToLong(stage -> stage.ended).max().orElseThrow(), queries.size() - 1);
        }
        return queries.isEmpty() ? Optional.empty() : Optional.of(new SparkApp(name, queries, executors()));
    }

    /** A log that does not say how large its executors were, or how many, gets the model's usual ones. */
    private Optional<SparkApp.Executors> executors() {
        Map<String, String> stated = new HashMap<>(Map.of(
                "spark.executor.cores",
                "4",
                "spark.dynamicAllocation.enabled",
                String.valueOf(!settings.containsKey("spark.executor.instances"))));
        settings.forEach((key, value) -> stated.put(key, String.valueOf(value)));
        SparkSettings read = SparkSettings.of(stated, Cloud.DATAPROC);
        int most = requireNonNullElse(read.most(), Integer.MAX_VALUE);
        boolean fixed = !Boolean.parseBoolean(stated.get("spark.dynamicAllocation.enabled"));
        int cores = Property.positive(stated, "spark.executor.cores").orElse(1);
        int memoryMb = stated.containsKey("spark.executor.memory") ? read.memoryMb() : 0;
        int least = Property.positive(stated, "spark.dynamicAllocation.minExecutors")
                .orElse(0);
        return Optional.of(new SparkApp.Executors(
                        read.slots(), cores, memoryMb, fixed ? most : Math.min(most, least), most))
                .filter(unused -> settings.keySet().stream()
                        .anyMatch(key -> key.matches("spark\\.(executor|task|dynamicAllocation)\\..*")));
    }

    Trace.AsItRan asItRan() {
        long running = executorsSince.values().stream()
                .mapToLong(since -> lastMillis - since)
                .sum();
        return new Trace.AsItRan(firstMillis, lastMillis, (executorMillis + running) / 3.6e6);
    }

    /** A job that reuses another's output lists a stage that never runs. It has the same last RDD as the one that did. */
    private List<SparkApp.Stage> graph(List<Stage> query) {
        Map<Integer, Integer> writers = new HashMap<>();
        NavigableMap<Long, Integer> results = new TreeMap<>();
        List<SparkApp.Stage> graph = new ArrayList<>();
        for (Stage stage : query) {
            Stream<Integer> inputs = stage.parents.stream()
                    .map(stages::get)
                    .filter(Objects::nonNull)
                    .map(parent -> writers.get(parent.lastRdd));
            // The driver waits for a result, such as a table to broadcast, before it starts the next job.
            Stream<Integer> awaited =
                    Stream.ofNullable(results.floorEntry(stage.submitted)).map(Map.Entry::getValue);
            graph.add(new SparkApp.Stage(
                    Stream.concat(inputs, awaited)
                            .filter(Objects::nonNull)
                            .distinct()
                            .toList(),
                    stage.seconds.size(),
                    stage.seconds,
                    stage.writesShuffle));
            if (stage.writesShuffle) {
                writers.put(stage.lastRdd, graph.size() - 1);
            } else {
                results.put(stage.ended, graph.size() - 1);
            }
        }
        return graph;
    }
}
