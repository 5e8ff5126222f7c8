package io.bellows.engine;

import io.bellows.engine.readings.SourceState;
import io.bellows.engine.readings.SparkApplication;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.engine.readings.WarmFloor;
import io.bellows.engine.readings.YarnApplication;
import io.bellows.engine.readings.YarnNode;
import io.bellows.engine.readings.YarnNodeBuilder;
import io.bellows.policy.Market;
import io.bellows.policy.Metrics;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import io.bellows.policy.read.PolicyReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A cluster that a test changes by hand, and the memory that carries over from one decision to the next. */
final class Scene {
    static final Instant START = Instant.parse("2026-03-02T09:00:00Z");
    static final String FREE = Metrics.MEMORY_AVAILABLE_PERCENTAGE;
    static final int NODE_MB = 24_576;

    final Map<String, Pool> pools = new LinkedHashMap<>();
    final Map<String, List<Point>> metrics = new TreeMap<>();
    Cluster cluster = Cluster.of(Cloud.EMR, "j-TEST", Cluster.State.RUNNING, null);
    List<YarnNode> nodes;
    List<YarnApplication> applications;
    List<SparkApplication> spark;
    TrinoLoad trino;
    WarmFloor warm;
    Map<String, SourceState> sources = Map.of();
    Instant now = START;
    Memory memory = Memory.empty();
    Policy policy;

    Scene(String policy, int taskNodes) {
        this.policy = PolicyReader.read("test", policy).orElseThrow();
        pool(Pool.of("core", Role.CORE, Market.ON_DEMAND, 2, 2)
                .withNodeMemoryMb(NODE_MB)
                .withNodeVcores(8));
        pool(Pool.of("task", Role.TASK, Market.SPOT, taskNodes, taskNodes)
                .withNodeMemoryMb(NODE_MB)
                .withNodeVcores(8));
    }

    /** A node of the task pool. An application that began at the start may have left data on it. */
    static YarnNode node(String id, int containers) {
        return YarnNodeBuilder.builder()
                .id(id)
                .pool("task")
                .containers(containers)
                .memoryMb(NODE_MB)
                .vcores(8)
                .oldestApplication(START)
                .build();
    }

    Scene nodes(YarnNode... listed) {
        nodes = List.of(listed);
        return this;
    }

    Scene drainWaitsFor(Cluster.DrainWaitsFor what) {
        cluster = cluster.withDrainWaitsFor(what);
        return this;
    }

    Scene pool(Pool pool) {
        pools.put(pool.id(), pool);
        return this;
    }

    Scene sizes(String id, int requested, int running) {
        return pool(copy(pools.get(id), requested, running, pools.get(id).traits()));
    }

    Scene trait(String id, Pool.Trait trait) {
        Pool pool = pools.get(id);
        return pool(copy(pool, pool.requested(), pool.running(), List.of(trait)));
    }

    private static Pool copy(Pool pool, int requested, int running, List<Pool.Trait> traits) {
        return pool.withRequested(requested).withRunning(running).withTraits(traits);
    }

    Scene dataproc(Cluster.State state, boolean canCancel) {
        cluster = ClusterBuilder.builder()
                .cloud(Cloud.DATAPROC)
                .id("uuid")
                .state(state)
                .canCancelDrain(canCancel)
                .build();
        return this;
    }

    Scene after(int minutes) {
        now = now.plusSeconds(60L * minutes);
        return this;
    }

    Scene metric(String key, double value) {
        return point(key, new Point(now, value, null));
    }

    Scene point(String key, Point point) {
        metrics.computeIfAbsent(key, unused -> new ArrayList<>()).add(point);
        return this;
    }

    /** What CloudWatch would show of this much work, in nodes, on the pools as they run now. */
    Scene load(double running, double waiting) {
        return metric(Metrics.MEMORY_ALLOCATED, running * NODE_MB)
                .metric(Metrics.CONTAINERS_ALLOCATED, running * 8)
                .metric(Metrics.CONTAINERS_PENDING, waiting * 8)
                .metric(
                        Metrics.MEMORY_TOTAL,
                        pools.values().stream().mapToInt(Pool::running).sum() * (double) NODE_MB);
    }

    Snapshot snapshot() {
        return SnapshotBuilder.builder()
                .time(now)
                .cluster(cluster)
                .pools(List.copyOf(pools.values()))
                .metrics(metrics)
                .nodes(nodes)
                .applications(applications)
                .spark(spark)
                .trino(trino)
                .warm(warm)
                .sources(sources)
                .build();
    }

    /** Decides, and has the cloud accept the resize. No node boots or drains yet. */
    Decision decide() {
        Outcome outcome = Engine.decide(policy, snapshot(), memory);
        memory = outcome.decision().acts() ? outcome.memory().accepted() : outcome.memory();
        outcome.decision()
                .targets()
                .forEach((id, target) -> sizes(id, target, pools.get(id).running()));
        return outcome.decision();
    }

    Scene settle() {
        pools.replaceAll((id, pool) -> copy(pool, pool.requested(), pool.requested(), pool.traits()));
        return this;
    }

    int size() {
        return pools.get("task").requested();
    }
}
