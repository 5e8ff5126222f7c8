package io.bellows.core.sources.spark;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.bellows.core.Concurrently;
import io.bellows.core.cloud.Description;
import io.bellows.core.http.ClusterHttp;
import io.bellows.core.sources.Readings;
import io.bellows.core.sources.WorkSource;
import io.bellows.core.sources.yarn.YarnSource;
import io.bellows.engine.Snapshot;
import io.bellows.engine.readings.SparkApplication;
import io.bellows.engine.readings.YarnApplication;
import io.bellows.engine.readings.YarnNode;
import io.bellows.policy.Source;
import io.bellows.policy.Text;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks each Spark application what work it has left and, before a shrink, which nodes it needs. */
public final class SparkSource implements WorkSource {
    private static final int MOST_REMEMBERED = 5000;
    private static final Duration TIME_TO_START = Duration.ofMinutes(3);

    /**
     * What one application said, or why it said nothing.
     *
     * @param machines what it has on each machine; absent unless that was asked for and found
     */
    private record Answer(
            YarnApplication application,
            Optional<SparkApplication> work,
            Optional<Map<String, Use>> machines,
            Optional<String> problem,
            boolean contradictory) {
        Answer(YarnApplication application, Optional<SparkApplication> work, Optional<Map<String, Use>> machines) {
            this(application, work, machines, Optional.empty(), false);
        }
    }

    private final ClusterHttp http;
    private final Map<String, SparkSettings> remembered = new ConcurrentHashMap<>();

    public SparkSource(ClusterHttp http) {
        this.http = http;
    }

    @Override
    public Source source() {
        return Source.SPARK;
    }

    @Override
    public String advice() {
        return "Open the port of YARN's proxy (20888 on EMR, 8088 on Dataproc) to the function's network, and run doctor while a Spark application runs";
    }

    @Override
    public Optional<String> untested(Snapshot snapshot) {
        return requireNonNullElse(snapshot.spark(), List.of()).isEmpty()
                ? Optional.of("no Spark application could be asked, so the way to YARN's proxy is untested")
                : Optional.empty();
    }

    /** A driver that is still starting does not answer, and that says nothing of the way to it. */
    @Override
    public Optional<Boolean> answered(Readings read, Instant now) {
        if (read.spark() != null && !read.spark().isEmpty()) {
            return Optional.of(true);
        }
        boolean overdue = Stream.ofNullable(read.applications())
                .flatMap(List::stream)
                .anyMatch(application -> application.isSpark()
                        && read.proxies().containsKey(application.id())
                        && now.isAfter(application.started().plus(TIME_TO_START)));
        return overdue ? Optional.of(false) : Optional.empty();
    }

    @Override
    public Readings read(Description cluster, Readings yarn, Look look) {
        if (yarn.nodes() == null || yarn.applications() == null) {
            return yarn;
        }
        List<Answer> answers =
                Concurrently.map(yarn.applications(), application -> ask(cluster, yarn, application, look));
        Instant oldestUnread = answers.stream()
                .filter(answer -> answer.application().leavesData()
                        && (look.inDepth() ? answer.machines() : answer.work()).isEmpty())
                .map(answer -> answer.application().started())
                .min(Comparator.naturalOrder())
                .orElse(null);
        return yarn.withSpark(
                yarn.nodes().stream()
                        .map(node -> look.inDepth()
                                ? withUse(node, answers, oldestUnread)
                                : node.withSpark(null, null, null, null, oldestUnread))
                        .toList(),
                answers.stream().map(Answer::application).toList(),
                answers.stream().flatMap(answer -> answer.work().stream()).toList(),
                note(answers),
                answers.stream()
                        .filter(Answer::contradictory)
                        .flatMap(answer -> answer.problem().stream())
                        .findFirst()
                        .map(how -> "Spark's answers contradict one another for " + how));
    }

    private static YarnNode withUse(YarnNode node, List<Answer> answers, @Nullable Instant oldestUnread) {
        Use all = Use.NOTHING;
        String owner = null;
        YarnNode marked = node;
        for (Answer answer : answers) {
            Use own = answer.machines().orElse(Map.of()).getOrDefault(node.id(), Use.NOTHING);
            if (own.until().isAfter(all.until()) || (owner == null && own.tasks() > 0)) {
                owner = answer.application().id();
            }
            marked = own.steady() ? marked.withSteadyFor(answer.application().id()) : marked;
            all = all.plus(own);
        }
        Instant until = all.megabytes() > 0 && all.until().isBefore(Use.IN_USE) ? all.until() : null;
        return marked.withSpark(all.tasks(), all.megabytes(), owner, until, oldestUnread);
    }

    private static Optional<String> note(List<Answer> answers) {
        List<String> problems =
                answers.stream().flatMap(answer -> answer.problem().stream()).toList();
        return problems.stream()
                .findFirst()
                .map(first -> "Spark could not tell all about " + problems.size() + " of " + answers.size()
                        + " applications, so YARN's figures stand for those. " + first);
    }

    private Answer ask(Description cluster, Readings yarn, YarnApplication application, Look look) {
        URI proxy = yarn.proxies().get(application.id());
        if (proxy == null || !application.isSpark()) {
            return new Answer(application, Optional.empty(), Optional.empty());
        }
        SparkApi api = new SparkApi(http, cluster, proxy, application.id(), look.deadline());
        Optional<SparkApplication> work = Optional.empty();
        try {
            List<SparkApplication.Stage> active = activeStages(api);
            SparkSettings settings = settings(api);
            work = Optional.of(
                    new SparkApplication(api.id(), settings.slots(), settings.memoryMb(), settings.most(), active));
            if (!look.inDepth()) {
                return new Answer(application.withSpark(settings.steady(), false), work, Optional.empty());
            }
            NeededData data =
                    new NeededData(api, settings, active, look.policy().keepShuffleFor(), look.now());
            YarnApplication placed = application.withSpark(data.steady().orElse(null), true);
            return new Answer(placed, work, Optional.of(byMachine(data, application, yarn, cluster)));
        } catch (IOException unreadable) {
            String problem = application.id() + " at " + proxy.getAuthority() + ": " + unreadable.getMessage();
            boolean contradictory = unreadable instanceof SparkApi.Contradiction;
            return new Answer(application, work, Optional.empty(), Optional.of(problem), contradictory);
        }
    }

    /** A host that has left the cluster matches no machine. If none matches, Spark knows the nodes by other names. */
    private static Map<String, Use> byMachine(
            NeededData data, YarnApplication application, Readings yarn, Description cluster) throws IOException {
        Map<String, Use> machines = new HashMap<>();
        data.byHost()
                .forEach((host, use) -> YarnSource.machineOf(host, cluster.machines())
                        .ifPresent(machine -> machines.merge(machine.id(), use, Use::plus)));
        Optional<String> inUse = data.byHost().keySet().stream()
                .filter(host -> !Use.NOTHING.equals(data.byHost().get(host)))
                .findFirst();
        if (machines.isEmpty() && inUse.isPresent()) {
            throw new IOException(
                    "its hosts, such as " + Text.quote(inUse.get()) + ", match no machine of the cloud's");
        }
        // Beyond its master and its executors, it has containers that are still starting, on any node that has one.
        if (data.steady().isPresent() && application.containers() > 1 + data.activeExecutors()) {
            requireNonNull(yarn.nodes()).stream()
                    .filter(node -> node.containers() > 0)
                    .forEach(node -> machines.merge(node.id(), new Use(0, 0, Instant.MIN, true), Use::plus));
        }
        return machines;
    }

    /** Pending stages are not counted: one may stand for output that exists already, and will never run. */
    private static List<SparkApplication.Stage> activeStages(SparkApi api) throws IOException {
        return api.list("stages?status=active", SparkApi.Stage.class).stream()
                .filter(stage -> stage.status().equals("ACTIVE"))
                .map(SparkSource::tasks)
                .toList();
    }

    private SparkSettings settings(SparkApi api) throws IOException {
        String key = api.cluster().id() + "/" + api.id();
        SparkSettings settings = remembered.get(key);
        if (settings == null) {
            settings = SparkSettings.of(api.properties(), api.cluster().ref().cloud());
            if (remembered.size() >= MOST_REMEMBERED) {
                remembered.clear();
            }
            remembered.put(key, settings);
        }
        return settings;
    }

    /** Spark's counts lag behind one another, so they are clamped. */
    private static SparkApplication.Stage tasks(SparkApi.Stage stage) {
        int finished = Math.max(0, Math.min(stage.numTasks(), stage.numCompletedIndices()));
        int running = Math.max(0, Math.min(stage.numTasks() - finished, stage.numActiveTasks()));
        Double meanSeconds = stage.numCompleteTasks() > 0
                ? Math.max(0, stage.executorRunTime()) / 1000.0 / stage.numCompleteTasks()
                : null;
        Instant began = SparkApi.time(stage.firstTaskLaunchedTime()).orElse(null);
        int waiting = Math.max(0, stage.numTasks() - finished - running);
        return new SparkApplication.Stage(stage.stageId(), waiting, running, finished, meanSeconds, began);
    }
}
