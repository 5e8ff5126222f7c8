package io.bellows.core.internal.spark;

import static java.util.Objects.requireNonNullElse;

import io.bellows.core.Description;
import io.bellows.core.internal.http.ClusterHttp;
import io.bellows.core.internal.json.Scalars;
import io.bellows.core.internal.observing.Work;
import io.bellows.core.internal.observing.WorkSource;
import io.bellows.core.internal.passes.Concurrently;
import io.bellows.core.internal.settings.Property;
import io.bellows.core.internal.yarn.YarnSource;
import io.bellows.engine.Snapshot;
import io.bellows.engine.SparkApplication;
import io.bellows.engine.YarnNode;
import io.bellows.policy.Policy;
import io.bellows.policy.internal.Text;
import io.bellows.policy.read.Reading;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks each Spark application what work it has left and, before a shrink, which nodes it needs. */
public final class SparkSource implements WorkSource {
    private static final int MOST_REMEMBERED = 5000;
    private static final Pattern MEMORY = Pattern.compile("(?i)(\\d{1,9}) *([kmgt]?)b?");

    /** What does not change while an application runs. */
    private record Executors(
            int slots, int memoryMb, @Nullable Integer most) {}

    /** What one application said, or why it said nothing. {@code hosts} is absent unless they were asked for and found. */
    private record Answer(
            Work.Application asked,
            Optional<SparkApplication> work,
            Optional<Map<String, NeededData.Use>> hosts,
            Optional<String> problem) {}

    private final ClusterHttp http;
    private final Map<String, Executors> remembered = new ConcurrentHashMap<>();

    public SparkSource(ClusterHttp http) {
        this.http = http;
    }

    @Override
    public String name() {
        return "Spark";
    }

    @Override
    public boolean wantedBy(Policy policy) {
        return policy.readSpark();
    }

    @Override
    public String advice() {
        return "Open the port of YARN's proxy (20888 on EMR) to the function's network, and run doctor while a Spark application runs";
    }

    @Override
    public Optional<String> untested(Snapshot snapshot) {
        return requireNonNullElse(snapshot.spark(), List.of()).isEmpty()
                ? Optional.of("no Spark application could be asked, so the way to YARN's proxy is untested")
                : Optional.empty();
    }

    @Override
    public Work read(Description cluster, Work yarn, Reading reading) {
        if (yarn.nodes() == null) {
            return yarn;
        }
        List<Answer> answers = Concurrently.map(yarn.applications(), application -> ask(cluster, application, reading));
        Instant oldestUnread = answers.stream()
                .filter(answer -> reading.inDepth()
                        ? answer.hosts().isEmpty()
                        : answer.work().isEmpty())
                .map(answer -> answer.asked().started())
                .min(Comparator.naturalOrder())
                .orElse(null);
        Map<String, NeededData.Use> uses = new HashMap<>();
        Map<String, String> owners = new HashMap<>();
        answers.forEach(answer -> answer.hosts()
                .orElse(Map.of())
                .forEach((host, use) -> YarnSource.machineOf(host, cluster.machines())
                        .ifPresent(machine -> {
                            uses.merge(machine.id(), use, NeededData.Use::plus);
                            if (use.megabytes() > 0) {
                                owners.putIfAbsent(machine.id(), answer.asked().id());
                            }
                        })));
        List<YarnNode> nodes = yarn.nodes().stream()
                .map(node -> {
                    NeededData.Use use = uses.getOrDefault(node.id(), new NeededData.Use(0, 0));
                    return reading.inDepth()
                            ? node.withSpark(use.tasks(), use.megabytes(), owners.get(node.id()), oldestUnread)
                            : node.withSpark(null, null, null, oldestUnread);
                })
                .toList();
        return new Work(
                yarn.figures(),
                nodes,
                answers.stream().flatMap(answer -> answer.work().stream()).toList(),
                yarn.applications(),
                Stream.concat(yarn.notes().stream(), note(answers).stream()).toList());
    }

    private static Optional<String> note(List<Answer> answers) {
        List<String> problems =
                answers.stream().flatMap(answer -> answer.problem().stream()).toList();
        return problems.stream()
                .findFirst()
                .map(first -> "Spark could not tell all about " + problems.size() + " of " + answers.size()
                        + " applications, so YARN's figures stand for those. " + first);
    }

    private Answer ask(Description cluster, Work.Application application, Reading reading) {
        Optional<SparkApplication> work = Optional.empty();
        if (application.proxy().isEmpty() || !application.type().equalsIgnoreCase("SPARK")) {
            return new Answer(application, work, Optional.empty(), Optional.empty());
        }
        SparkApi api = new SparkApi(http, cluster, application.proxy().get(), application.id(), reading.deadline());
        try {
            work = Optional.of(workLeft(api));
            return new Answer(
                    application,
                    work,
                    reading.inDepth() ? Optional.of(hosts(api, cluster)) : Optional.empty(),
                    Optional.empty());
        } catch (IOException unreadable) {
            return new Answer(
                    application,
                    work,
                    Optional.empty(),
                    Optional.of(
                            application.id() + " at " + api.proxy().getAuthority() + ": " + unreadable.getMessage()));
        }
    }

    /** A host that has left the cluster matches no machine. If none matches, Spark knows the nodes by other names. */
    private static Map<String, NeededData.Use> hosts(SparkApi api, Description cluster) throws IOException {
        Map<String, NeededData.Use> hosts = NeededData.byHost(api);
        List<String> inUse = hosts.keySet().stream()
                .filter(host -> !new NeededData.Use(0, 0).equals(hosts.get(host)))
                .toList();
        if (!inUse.isEmpty()
                && inUse.stream()
                        .allMatch(host ->
                                YarnSource.machineOf(host, cluster.machines()).isEmpty())) {
            throw new IOException(
                    "its hosts, such as " + Text.quote(inUse.get(0)) + ", match no machine of the cloud's");
        }
        return hosts;
    }

    /** Pending stages are not counted: one may stand for output that exists already, and will never run. */
    private SparkApplication workLeft(SparkApi api) throws IOException {
        List<SparkApplication.Stage> stages = api.list("stages?status=active", SparkApi.Stage.class).stream()
                .filter(stage -> stage.status().equals("ACTIVE"))
                .map(SparkSource::tasks)
                .toList();
        String key = api.cluster().id() + "/" + api.id();
        Executors executors = remembered.get(key);
        if (executors == null) {
            executors = executors(api.properties());
            if (remembered.size() >= MOST_REMEMBERED) {
                remembered.clear();
            }
            remembered.put(key, executors);
        }
        return new SparkApplication(api.id(), executors.slots(), executors.memoryMb(), executors.most(), stages);
    }

    /** Spark's counts lag behind one another, so they are clamped. */
    private static SparkApplication.Stage tasks(SparkApi.Stage stage) {
        int finished = Math.max(0, Math.min(stage.numTasks(), stage.numCompletedIndices()));
        int running = Math.max(0, Math.min(stage.numTasks() - finished, stage.numActiveTasks()));
        return new SparkApplication.Stage(
                stage.stageId(),
                Math.max(0, stage.numTasks() - finished - running),
                running,
                finished,
                stage.numCompleteTasks() > 0
                        ? Math.max(0, stage.executorRunTime()) / 1000.0 / stage.numCompleteTasks()
                        : null,
                Scalars.time(stage.firstTaskLaunchedTime().replace("GMT", "Z")).orElse(null));
    }

    private static Executors executors(Map<String, String> properties) {
        int cores = Property.positive(properties, "spark.executor.cores").orElse(1);
        int heap = megabytes(properties.get("spark.executor.memory")).orElse(1024);
        int overhead =
                megabytes(properties.get("spark.executor.memoryOverhead")).orElse(Math.max(384, heap / 10));
        Optional<Integer> most = "true".equalsIgnoreCase(properties.get("spark.dynamicAllocation.enabled"))
                ? Property.positive(properties, "spark.dynamicAllocation.maxExecutors")
                : Property.positive(properties, "spark.executor.instances").or(() -> Optional.of(2));
        return new Executors(
                Math.max(
                        1,
                        cores / Property.positive(properties, "spark.task.cpus").orElse(1)),
                Math.max(1, heap + overhead),
                most.orElse(null));
    }

    /** A size without a unit is in MiB. */
    private static Optional<Integer> megabytes(@Nullable String size) {
        Matcher parts = MEMORY.matcher(String.valueOf(size).strip());
        if (!parts.matches()) {
            return Optional.empty();
        }
        int power = parts.group(2).isEmpty() ? 0 : "kmgt".indexOf(parts.group(2).toLowerCase(Locale.ROOT)) - 1;
        return Optional.of((int) Math.min(1e8, Long.parseLong(parts.group(1)) * Math.pow(1024, power)));
    }
}
