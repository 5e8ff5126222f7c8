package io.bellows.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.bellows.core.cloud.Description;
import io.bellows.core.sources.Readings;
import io.bellows.core.sources.WorkSource;
import io.bellows.engine.readings.SparkApplication;
import io.bellows.engine.readings.YarnApplication;
import io.bellows.engine.readings.YarnNode;
import io.bellows.engine.readings.YarnNodeBuilder;
import io.bellows.policy.Source;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What YARN and Spark would say of a model, with no protocol in between. */
public record ModelWork(ClusterModel model, Clock clock, Source source) implements WorkSource {
    public static List<WorkSource> of(ClusterModel model, Clock clock) {
        return List.of(new ModelWork(model, clock, Source.YARN), new ModelWork(model, clock, Source.SPARK));
    }

    @Override
    public String advice() {
        return "A model always answers";
    }

    @Override
    public Readings read(Description cluster, Readings known, Look look) {
        model.advanceTo(clock.instant());
        if (source == Source.SPARK) {
            return known.nodes() == null ? known : withSpark(known, look);
        }
        List<YarnApplication> applications = applications(model);
        return Readings.ofYarn(model.figures(), nodes(applications), applications, Map.of(), List.of());
    }

    /** The model's jobs and Spark applications, as YARN would list them. */
    public static List<YarnApplication> applications(ClusterModel model) {
        return Stream.concat(
                        model.runningJobs().stream()
                                .map(job -> new YarnApplication(
                                        job.id(),
                                        "MAPREDUCE",
                                        job.started(),
                                        job.containers(),
                                        job.memoryMb(),
                                        job.master().map(Worker::id).orElse(null),
                                        null,
                                        false)),
                        model.spark(Duration.ZERO).stream()
                                .map(app -> new YarnApplication(
                                        app.id(),
                                        "SPARK",
                                        app.started(),
                                        app.containers()
                                                + (int) app.master().stream().count(),
                                        (long) app.containers() * app.shape().memoryMb()
                                                + app.master().stream().count() * SparkView.MASTER_MB,
                                        app.master().map(Worker::id).orElse(null),
                                        null,
                                        false)))
                .toList();
    }

    private List<YarnNode> nodes(List<YarnApplication> applications) {
        Instant oldest = oldest(applications.stream());
        Set<String> masters = applications.stream()
                .flatMap(application -> Stream.ofNullable(application.masterNode()))
                .collect(Collectors.toSet());
        List<YarnNode> nodes = new ArrayList<>();
        for (WorkerPool pool : model.pools()) {
            for (Worker worker : pool.joined()) {
                nodes.add(YarnNodeBuilder.builder()
                        .id(worker.id())
                        .pool(pool.id())
                        .units(pool.weight())
                        .containers(worker.containers())
                        .applicationMaster(masters.contains(worker.id()))
                        .draining(worker.draining())
                        .memoryMb(model.profile().nodeMemoryMb() * pool.weight())
                        .vcores(model.profile().nodeVcores() * pool.weight())
                        .oldestApplication(oldest)
                        .build());
            }
        }
        return nodes;
    }

    private static @Nullable Instant oldest(Stream<YarnApplication> applications) {
        return applications
                .map(YarnApplication::started)
                .min(Comparator.naturalOrder())
                .orElse(null);
    }

    private Readings withSpark(Readings yarn, Look look) {
        Duration keepFor = look.policy().keepShuffleFor();
        List<SparkView> spark = model.spark(look.inDepth() ? keepFor : Duration.ZERO).stream()
                .filter(SparkView::answers)
                .toList();
        Map<String, SparkView> read = spark.stream().collect(Collectors.toMap(SparkView::id, app -> app));
        List<YarnApplication> applications = requireNonNull(yarn.applications());
        Instant unread = oldest(applications.stream().filter(application -> !read.containsKey(application.id())));
        Map<String, Worker> workers = model.pools().stream()
                .flatMap(pool -> pool.joined().stream())
                .collect(Collectors.toMap(Worker::id, worker -> worker));
        List<YarnNode> nodes = new ArrayList<>();
        for (YarnNode node : requireNonNull(yarn.nodes())) {
            nodes.add(
                    look.inDepth() && workers.containsKey(node.id())
                            ? withUse(node, requireNonNull(workers.get(node.id())), spark, keepFor, unread)
                            : node.withSpark(null, null, null, null, unread));
        }
        return yarn.withSpark(
                nodes,
                applications.stream()
                        .map(application -> application.withSpark(
                                Optional.ofNullable(read.get(application.id()))
                                        .filter(app -> app.shape().least() > 0)
                                        .map(app -> "its executors are fixed")
                                        .orElse(null),
                                read.containsKey(application.id()) && look.inDepth()))
                        .toList(),
                spark.stream().map(ModelWork::application).toList(),
                Optional.empty(),
                Optional.empty());
    }

    private YarnNode withUse(
            YarnNode node, Worker worker, List<SparkView> spark, Duration keepFor, @Nullable Instant unread) {
        YarnNode marked = node;
        int tasks = 0;
        double dataMb = 0;
        String owner = null;
        Instant until = null;
        for (SparkView app : spark) {
            tasks += app.executors().getOrDefault(worker, 0);
            marked = app.shape().least() > 0 && app.executors().containsKey(worker)
                    ? marked.withSteadyFor(app.id())
                    : marked;
            for (SparkView.Query query : app.queries()) {
                int outputs = query.stages().stream()
                        .mapToInt(stage -> stage.outputs().getOrDefault(worker, 0))
                        .sum();
                Instant expiry =
                        requireNonNullElse(query.endedAt(), clock.instant()).plus(keepFor);
                dataMb += (double) outputs * SparkView.OUTPUT_MB;
                if (outputs > 0 && (until == null || expiry.isAfter(until))) {
                    owner = app.id();
                    until = expiry;
                }
            }
        }
        return marked.withSpark(tasks, dataMb, owner, until, unread);
    }

    private static SparkApplication application(SparkView app) {
        return new SparkApplication(
                app.id(),
                app.shape().slots(),
                app.shape().memoryMb(),
                app.shape().most() == Integer.MAX_VALUE ? null : app.shape().most(),
                app.stages()
                        .filter(SparkView.Stage::active)
                        .map(SparkView.Stage::tasks)
                        .toList());
    }
}
