package io.bellows.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.bellows.core.cloud.Description;
import io.bellows.core.sources.Readings;
import io.bellows.core.sources.WorkSource;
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
        List<YarnApplication> applications = model.applications();
        return Readings.ofYarn(model.figures(), nodes(applications), applications, Map.of(), List.of());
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
        Map<String, Worker> workers = model.joined().collect(Collectors.toMap(Worker::id, worker -> worker));
        List<YarnNode> nodes = new ArrayList<>();
        for (YarnNode node : requireNonNull(yarn.nodes())) {
            nodes.add(
                    look.inDepth() && workers.containsKey(node.id())
                            ? withUse(node, requireNonNull(workers.get(node.id())), spark, keepFor, unread)
                            : node.withSpark(null, null, null, null, unread));
        }
        List<YarnApplication> asked = new ArrayList<>();
        for (YarnApplication application : applications) {
            SparkView app = read.get(application.id());
            String steady = app != null && app.shape().least() > 0 ? "its executors are fixed" : null;
            asked.add(application.withSpark(steady, app != null && look.inDepth()));
        }
        return yarn.withSpark(
                nodes, asked, spark.stream().map(SparkView::inSpark).toList(), Optional.empty(), Optional.empty());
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
}
