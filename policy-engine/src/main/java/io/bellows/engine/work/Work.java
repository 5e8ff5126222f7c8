package io.bellows.engine.work;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Memory;
import io.bellows.engine.Snapshot;
import io.bellows.engine.memory.LoadTrend;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.readings.Load;
import io.bellows.engine.readings.Resources;
import io.bellows.engine.readings.SparkApplication;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.engine.readings.YarnApplication;
import io.bellows.policy.Metrics;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The work on a cluster, whichever sources it came from. Sizing reads nothing else of them. */
public final class Work {
    /**
     * One application whose work is known.
     *
     * @param held what it has a use for, without the executors that are idle and will leave
     * @param granted all that YARN has given it
     * @param wanted the most that it can be asking YARN for
     * @param tasks absent while none of its stages can run
     */
    public record Item(String owner, Resources held, Resources granted, Resources wanted, Optional<Tasks> tasks) {}

    /** The tasks of the stages that can run now, in nodes. */
    public record Tasks(double runningNodes, boolean anyWait, double nodeMinutesLeft) {}

    /**
     * The queries of an engine that runs outside YARN.
     *
     * @param cpu how many workers' worth of CPU they use
     * @param requiredWorkers the most workers that any waiting query needs in all
     * @param fixedWorkers those that serve in pools which the policy does not resize
     * @param deadWorkers the machines of the other pools on which the engine does not run
     */
    public record Queries(
            int running, double cpu, double memory, int requiredWorkers, long fixedWorkers, int deadWorkers) {}

    /**
     * Until one of a stage's tasks has ended, they are taken to last as long as the cluster's usually do, which on a new cluster is a
     * minute. The guess grows quickly while none ends, up to this length.
     */
    private static final double UNMEASURED_TASK_MINUTES = 4;

    private static final double TRUST_PER_MINUTE = 8;

    private final Situation situation;
    private final Snapshot snapshot;
    private final Memory memory;
    private final Resources node;
    private final Loads loads;

    /** {@code node} is the unit in which work is counted. */
    public Work(Situation situation, Memory memory, Resources node) {
        this.situation = situation;
        this.snapshot = situation.snapshot();
        this.memory = memory;
        this.node = node;
        this.loads = new Loads(situation, node);
    }

    /** Why these figures are not good enough to shrink on, if they are not. */
    public Optional<String> doubt() {
        return new DataQuality(situation, memory).doubt();
    }

    /** Whether the cluster runs work in containers, whether or not that could be read this time. */
    public boolean runsContainers() {
        return new DataQuality(situation, memory).runsYarn();
    }

    /** Whether it runs queries outside them, likewise. */
    public boolean runsQueries() {
        return situation.followsTrino();
    }

    /** All that runs or waits in containers. Absent if the figures are missing or stale. */
    public Optional<Load> total() {
        return situation.series(Metrics.MEMORY_ALLOCATED).current().map(unused -> loads.current());
    }

    /** The totals since a time, oldest first, always including the newest. */
    public List<Load> since(Instant time) {
        return loads.since(time);
    }

    /** The same for learning from. An undated figure may be old, so it counts only where nothing dated does. */
    public List<Load> datedSince(Instant time) {
        boolean anyDated = situation.series(Metrics.MEMORY_ALLOCATED).doubt().isEmpty();
        return since(time).stream().filter(load -> load.dated() || !anyDated).toList();
    }

    /** Whether it is known what runs on each node. */
    public boolean byNode() {
        return snapshot.nodes() != null;
    }

    /** Whether applications were asked for their tasks. */
    public boolean byTask() {
        return snapshot.spark() != null;
    }

    /** Whether the items are all the work that there is. */
    public boolean explained() {
        return byTask()
                && snapshot.nodes() != null
                && snapshot.nodes().stream().allMatch(each -> each.oldestUnread() == null);
    }

    /** Whether a Spark application is running that has not answered. A driver that is starting or shutting down looks like that. */
    public boolean missesAnAnswer() {
        Set<String> read =
                snapshot.eachSparkApplication().map(SparkApplication::id).collect(Collectors.toSet());
        boolean unread = snapshot.eachApplication().anyMatch(each -> each.isSpark() && !read.contains(each.id()));
        return !read.containsAll(memory.protection().answered()) || (byTask() && unread);
    }

    public List<Item> items() {
        Map<String, YarnApplication> inYarn = snapshot.eachApplication()
                .collect(Collectors.toMap(YarnApplication::id, each -> each, (first, second) -> second));
        Stream<Item> steady = snapshot.eachApplication()
                .filter(each -> !each.leavesData())
                .map(each -> new Item(each.id(), granted(each), granted(each), Resources.NONE, Optional.empty()));
        return Stream.concat(snapshot.eachSparkApplication().map(each -> item(each, inYarn.get(each.id()))), steady)
                .toList();
    }

    /** YARN's default scheduler goes by memory alone. */
    private static Resources granted(YarnApplication application) {
        return new Resources((double) application.memoryMb(), 0);
    }

    private Item item(SparkApplication application, @Nullable YarnApplication inYarn) {
        int cores = application.executorCores();
        Resources task = new Resources((double) application.executorMemoryMb() / cores, 0);
        double mostTasks =
                application.maxExecutors() == null ? Double.MAX_VALUE : (double) application.maxExecutors() * cores;
        List<SparkApplication.Stage> stages = application.stages();
        double running = stages.stream()
                .mapToDouble(SparkApplication.Stage::runningTasks)
                .sum();
        double waiting = stages.stream()
                .mapToDouble(SparkApplication.Stage::waitingTasks)
                .sum();
        double left = task.in(node)
                * stages.stream().mapToDouble(this::taskMinutesLeft).sum();
        // An application that is steady, or whose tasks wait, has a use for all that YARN has given it.
        Resources held = inYarn != null && (inYarn.steady() != null || waiting > 0) ? granted(inYarn) : Resources.NONE;
        return new Item(
                application.id(),
                task.times(running).max(held),
                inYarn == null ? task.times(running) : granted(inYarn),
                task.times(waiting > 0 ? Math.max(0, Math.min(waiting + cores, mostTasks - running)) : 0),
                stages.isEmpty()
                        ? Optional.empty()
                        : Optional.of(new Tasks(task.in(node) * running, waiting > 0, left)));
    }

    /** A running task is taken to be half done. Until any has ended, the first ones are taken to be two thirds done. */
    private double taskMinutesLeft(SparkApplication.Stage stage) {
        // A pass takes the time before it asks Spark, so a stage can seem to begin in the future.
        double soFar = stage.firstTaskAt() == null
                ? 0
                : Math.max(
                                0,
                                Duration.between(stage.firstTaskAt(), situation.now())
                                        .toSeconds())
                        / 60.0;
        double usual =
                requireNonNullElse(memory.experience().trend(), LoadTrend.NONE).taskMinutes();
        double each = stage.meanTaskSeconds() == null
                ? Math.max(Math.min(UNMEASURED_TASK_MINUTES, usual + TRUST_PER_MINUTE * soFar), 1.5 * soFar)
                : stage.meanTaskSeconds() / 60;
        return each * (stage.waitingTasks() + stage.runningTasks() / 2.0);
    }

    /** Absent if they could not be read. */
    public Optional<Queries> queries() {
        return Optional.ofNullable(snapshot.trino()).map(trino -> {
            // The workers that were not read are taken to be as busy as those that were.
            double whole = 1
                    + (double) requireNonNullElse(trino.unreadWorkers(), 0)
                            / Math.max(1, trino.count(TrinoLoad.State.ACTIVE));
            double cpu =
                    trino.workers().stream().mapToDouble(TrinoLoad.Worker::cpu).sum();
            double used = trino.workers().stream()
                    .mapToDouble(TrinoLoad.Worker::memory)
                    .sum();
            long fixed = trino.workers().stream()
                    .filter(worker -> worker.state() == TrinoLoad.State.ACTIVE && !situation.manages(worker.pool()))
                    .count();
            int dead = new DataQuality(situation, memory).deadWorkers();
            return new Queries(trino.runningQueries(), whole * cpu, whole * used, trino.requiredWorkers(), fixed, dead);
        });
    }
}
