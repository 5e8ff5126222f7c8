package io.bellows.model;

import io.bellows.engine.readings.SparkApplication;
import io.bellows.policy.Role;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs one Spark application. Its master and its executors are containers of the cluster's scheduler. */
final class SparkDriver implements Scheduler.Driver {
    private static final long MASTER_STARTUP_MILLIS = 30_000;
    private static final long STARTUP_MILLIS = 10_000;
    private static final long IDLE_MILLIS = 60_000;
    private static final long FETCH_RETRY_MILLIS = 15_000;

    private static final class Executor {
        final Worker worker;
        final long grantedAt;
        final Set<Task> tasks = new LinkedHashSet<>();
        boolean ready;
        long idleSince;

        Executor(Worker worker, long grantedAt) {
            this.worker = worker;
            this.grantedAt = grantedAt;
        }
    }

    private record Task(StageRun stage, int index, long startedAt) {}

    private record QueryRun(int index, long startedAt, List<StageRun> stages) {}

    private final ClusterModel cluster;
    private final Agenda agenda;
    private final SparkApp app;
    private final String id;
    private final SparkApp.Executors shape;
    private final int slots;
    private final Optional<Map.Entry<Worker, Scheduler.Task>> master;
    private final long startedAt;
    private final Scheduler.Application inYarn;
    private final Map<Scheduler.Task, Executor> executors = new LinkedHashMap<>();
    private final List<QueryRun> queries = new ArrayList<>();
    private final Map<Integer, List<Integer>> followers;

    /** The queries that have ended, by when they did, the latest first. Their output stays on the nodes. */
    private final Deque<Map.Entry<Long, QueryRun>> ended = new ArrayDeque<>();

    private List<StageRun> runnable = List.of();
    private int queriesLeft;
    private int stagesMade;
    private boolean dealing;

    SparkDriver(ClusterModel cluster, SparkApp app, int number) {
        this.cluster = cluster;
        this.agenda = cluster.agenda;
        this.app = app;
        id = String.format(Locale.ROOT, "application_1_%04d", number);
        startedAt = agenda.now();
        Profile node = cluster.profile();
        shape = app.executors().map(logged -> logged.on(node)).orElseGet(() -> SparkApp.Executors.usual(node));
        slots = shape.slots();
        inYarn = cluster.scheduler.register(new Job(startedAt / 1000.0, 0, 0, shape.memoryMb(), shape.cores()), this);
        master = cluster.pools().stream()
                .filter(pool -> pool.role() == Role.CORE)
                .flatMap(pool -> pool.joined().stream())
                .filter(worker -> !worker.draining())
                .max(Comparator.comparingInt(worker -> worker.freeMemoryMb))
                .map(worker -> Map.entry(worker, cluster.scheduler.placeMaster(worker)));
        agenda.in(MASTER_STARTUP_MILLIS, this::dealSoon);
        queriesLeft = app.queries().size();
        followers = IntStream.range(0, queriesLeft)
                .boxed()
                .collect(Collectors.groupingBy(
                        index -> Math.max(-1, app.queries().get(index).after())));
        submitThoseAfter(-1);
    }

    private boolean started() {
        return agenda.now() >= startedAt + MASTER_STARTUP_MILLIS;
    }

    private double nodeSeconds(double taskSeconds) {
        return taskSeconds * shape.share(cluster.profile()) / slots;
    }

    private void submitThoseAfter(int earlier) {
        for (int index : followers.getOrDefault(earlier, List.of())) {
            SparkApp.Query query = app.queries().get(index);
            long wait = Math.max(
                    Math.round(1000 * query.submitSeconds()) - agenda.now(), Math.round(1000 * query.pauseSeconds()));
            agenda.in(wait, () -> begin(index));
        }
    }

    private void begin(int index) {
        List<StageRun> stages = new ArrayList<>();
        for (SparkApp.Stage stage : app.queries().get(index).stages()) {
            stages.add(new StageRun(
                    stage,
                    stagesMade++,
                    stage.parents().stream().map(stages::get).toList()));
        }
        queries.add(new QueryRun(index, agenda.now(), stages));
        replan();
    }

    /** Works out which stages can run, after one has ended or has lost its input. */
    private void replan() {
        for (QueryRun query : List.copyOf(queries)) {
            for (int index = query.stages().size() - 1; index >= 0; index--) {
                query.stages().get(index).reconsider();
            }
            if (query.stages().stream().noneMatch(stage -> stage.needed)) {
                end(query);
            }
        }
        runnable = queries.stream()
                .flatMap(query -> query.stages().stream())
                .filter(stage -> stage.canRun(agenda.now()))
                .toList();
        dealSoon();
    }

    private void end(QueryRun query) {
        SparkApp.Query plan = app.queries().get(query.index());
        double seconds = (agenda.now() - query.startedAt()) / 1000.0;
        queries.remove(query);
        ended.addFirst(Map.entry(agenda.now(), query));
        cluster.queries.add(new Finished(
                agenda.now() / 1000.0,
                Math.max(0, seconds - plan.criticalPathSeconds()),
                nodeSeconds(plan.taskSeconds())));
        submitThoseAfter(query.index());
        if (--queriesLeft == 0) {
            List.copyOf(executors.keySet()).forEach(this::release);
            master.ifPresent(placed -> cluster.scheduler.release(placed.getValue(), placed.getKey()));
            cluster.scheduler.end(inYarn);
        }
    }

    /** Once, after all else that happens at this instant. */
    private void dealSoon() {
        if (!dealing && queriesLeft > 0 && started()) {
            dealing = true;
            agenda.in(0, this::deal);
        }
    }

    /** Gives tasks to the executors in turn, and then asks for enough executors to run all that is unfinished. */
    private void deal() {
        dealing = false;
        Deque<Executor> free = new ArrayDeque<>();
        int usable = 0;
        for (Executor executor : executors.values()) {
            usable += executor.worker.draining() ? 0 : 1;
            if (executor.ready && !executor.worker.draining() && executor.tasks.size() < slots) {
                free.add(executor);
            }
        }
        long unfinished = 0;
        boolean anyWaits = false;
        for (StageRun stage : runnable) {
            while (!stage.waiting.isEmpty() && !free.isEmpty()) {
                Executor executor = free.removeFirst();
                launch(stage, executor);
                if (executor.tasks.size() < slots) {
                    free.addLast(executor);
                }
            }
            unfinished += stage.missing;
            anyWaits |= !stage.waiting.isEmpty();
        }
        long wanted = Math.min(shape.most(), Math.max(shape.least(), anyWaits ? (unfinished + slots - 1) / slots : 0));
        cluster.scheduler.ask(inYarn, (int) Math.max(0, wanted - usable));
    }

    private void launch(StageRun stage, Executor executor) {
        Task task = new Task(stage, stage.waiting.nextSetBit(0), agenda.now());
        stage.waiting.clear(task.index());
        stage.running++;
        stage.firstTaskAt = stage.firstTaskAt < 0 ? agenda.now() : stage.firstTaskAt;
        executor.tasks.add(task);
        agenda.in(Math.round(1000 * stage.plan.secondsOf(task.index())), () -> {
            if (executor.tasks.remove(task)) {
                cluster.workDone += nodeSeconds(stage.plan.secondsOf(task.index()));
                stage.finish(task.index(), executor.worker);
                watchIdle(executor);
                if (stage.missing == 0) {
                    replan();
                }
                dealSoon();
            }
        });
    }

    private void watchIdle(Executor executor) {
        if (executor.tasks.isEmpty()) {
            long since = agenda.now();
            executor.idleSince = since;
            agenda.in(IDLE_MILLIS, () -> {
                if (executor.tasks.isEmpty()
                        && executor.idleSince == since
                        && (executors.size() > shape.least() || executor.worker.draining())) {
                    executors.entrySet().stream()
                            .filter(one -> one.getValue().equals(executor))
                            .map(Map.Entry::getKey)
                            .findFirst()
                            .ifPresent(this::release);
                }
            });
        }
    }

    private void release(Scheduler.Task container) {
        Executor executor = executors.remove(container);
        if (executor != null) {
            cluster.executorSeconds += (agenda.now() - executor.grantedAt) / 1000.0;
            cluster.scheduler.release(container, executor.worker);
            dealSoon();
        }
    }

    @Override
    public void granted(Scheduler.Task container, Worker worker) {
        Executor executor = new Executor(worker, agenda.now());
        executors.put(container, executor);
        agenda.in(STARTUP_MILLIS, () -> {
            executor.ready = true;
            watchIdle(executor);
            dealSoon();
        });
    }

    @Override
    public void nodeChanged(Worker worker) {
        if (worker.joined()) {
            dealSoon();
            return;
        }
        executors.values().stream()
                .filter(executor -> executor.worker.equals(worker))
                .forEach(executor -> {
                    cluster.scheduler.killed += executor.tasks.size();
                    abort(executor, task -> true);
                });
        executors.values().removeIf(executor -> executor.worker.equals(worker));
        queries.forEach(query -> query.stages().forEach(stage -> stage.lose(worker)));
        for (StageRun stage : runnable) {
            if (stage.running > 0 && !stage.hasInput()) {
                executors
                        .values()
                        .forEach(
                                executor -> abort(executor, task -> task.stage().equals(stage)));
                stage.notBefore = agenda.now() + FETCH_RETRY_MILLIS;
                agenda.in(FETCH_RETRY_MILLIS, this::replan);
            }
        }
        replan();
    }

    private void abort(Executor executor, Predicate<Task> which) {
        for (Task task : executor.tasks.stream().filter(which).toList()) {
            executor.tasks.remove(task);
            task.stage().running--;
            task.stage().waiting.set(task.index());
            cluster.workDone += nodeSeconds((agenda.now() - task.startedAt()) / 1000.0);
            watchIdle(executor);
        }
    }

    Stream<Worker> nodesWithUnreadOutput() {
        return queries.stream()
                .flatMap(query -> query.stages().stream())
                .filter(stage -> stage.children.stream().anyMatch(child -> child.needed))
                .flatMap(stage -> stage.outputs.keySet().stream());
    }

    /** It shows the running queries, and those that have ended within this long. */
    SparkView view(Instant start, Duration endedWithin) {
        List<SparkView.Query> shown = new ArrayList<>();
        queries.forEach(query -> shown.add(view(query, start, null)));
        ended.stream()
                .takeWhile(query -> agenda.now() - query.getKey() < endedWithin.toMillis())
                .forEach(query -> shown.add(view(query.getValue(), start, start.plusMillis(query.getKey()))));
        Map<Worker, Integer> tasks = new LinkedHashMap<>();
        executors.values().forEach(executor -> tasks.merge(executor.worker, executor.tasks.size(), Integer::sum));
        return new SparkView(
                id,
                start.plusMillis(startedAt),
                shape,
                executors.size(),
                master.map(Map.Entry::getKey).filter(Worker::joined),
                started(),
                shown,
                tasks);
    }

    private SparkView.Query view(QueryRun query, Instant start, @Nullable Instant endedAt) {
        List<SparkView.Stage> stages = new ArrayList<>();
        for (StageRun stage : query.stages()) {
            Map<Worker, Integer> outputs = new LinkedHashMap<>();
            stage.outputs.forEach((worker, tasks) -> outputs.put(worker, tasks.cardinality()));
            SparkApplication.Stage tasks = new SparkApplication.Stage(
                    stage.id,
                    stage.missing - stage.running,
                    stage.running,
                    stage.plan.tasks() - stage.missing,
                    stage.ended == 0 ? null : stage.endedSeconds / stage.ended,
                    stage.firstTaskAt < 0 ? null : start.plusMillis(stage.firstTaskAt));
            stages.add(new SparkView.Stage(tasks, runnable.contains(stage), outputs));
        }
        return new SparkView.Query(query.index(), endedAt, stages);
    }
}
