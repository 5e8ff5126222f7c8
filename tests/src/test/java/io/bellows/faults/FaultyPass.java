package io.bellows.faults;

import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.alerts.Audience;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.MetricSource;
import io.bellows.core.passes.Deployment;
import io.bellows.core.passes.Reconciler;
import io.bellows.core.reports.Request;
import io.bellows.core.store.Store;
import io.bellows.core.ticks.BatchVisitor;
import io.bellows.engine.Cloud;
import io.bellows.engine.Decision;
import io.bellows.engine.Point;
import io.bellows.engine.Pool;
import io.bellows.engine.readings.WarmFloor;
import io.bellows.model.Worker;
import io.bellows.policy.Metrics;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** One invocation's view of the world: a skewed clock, and ports that may fail or crash before and after every call. */
final class FaultyPass implements Clusters, MetricSource, Store, Runnable {
    static final Duration FUNCTION_TIMEOUT = Duration.ofSeconds(120);

    final Mode mode;
    final Instant began;
    List<Pool> seen = List.of();
    final FaultyServices services;

    /** Whether the last metrics that this invocation read were spoilt. */
    boolean misled;

    /** The nodes that a job truly needed when this invocation began. */
    final Map<Worker, String> needed;

    final Set<String> heardFrom;
    private final World world;
    private final Clock clock;
    private final boolean tick;

    /** The process died. Not an exception that the reconciler could catch. */
    private static final class Crash extends Error {
        Crash() {
            super(null, null, false, false);
        }
    }

    FaultyPass(World world, Mode mode) {
        this.world = world;
        this.mode = mode;
        began = world.clock.instant();
        needed = world.neededNodes();
        heardFrom = world.invariants.heardFrom();
        services = new FaultyServices(world, this);
        clock = Clock.offset(
                world.clock,
                Duration.ofSeconds(world.stormy ? world.random.nextInt(-World.SKEW_SECONDS, World.SKEW_SECONDS) : 0));
        tick = mode != Mode.DRY_RUN && rationed() && world.random.nextBoolean();
    }

    @Override
    public void run() {
        Deployment deployment = new Deployment(
                this,
                this,
                Optional.of(this),
                world.policies,
                mode == Mode.SHADOW ? Mode.SHADOW : Mode.LIVE,
                clock,
                world.invariants,
                services.sources(),
                new Audience("an account", "a region", List.of(services)));
        try {
            if (tick) {
                new BatchVisitor(deployment).visit(List.of(world.ref), 1 + world.random.nextInt(500), () -> false);
            } else if (mode != Mode.DRY_RUN && world.has(Kind.WARM) && world.happens(0.1)) {
                WarmFloor floor = new WarmFloor(
                        world.random.nextInt(World.MAX + 6),
                        world.random.nextBoolean() ? null : World.MAX + world.random.nextInt(6),
                        null,
                        clock.instant().plusSeconds(world.random.nextInt(300, 2400)),
                        "");
                world.invariants.asked(floor);
                new Reconciler(deployment)
                        .pass(Request.look(world.ref, "manual").withWarm(floor));
            } else {
                new Reconciler(deployment)
                        .pass(
                                mode == Mode.DRY_RUN
                                        ? Request.dryRun(world.ref, null, Map.of())
                                        : Request.look(world.ref, "event"));
            }
        } catch (Crash crash) {
            world.crashes++;
        }
    }

    <T> T call(Supplier<T> port) {
        hazard(Fault.Cause.THROTTLED);
        T answer = port.get();
        hazard(Fault.Cause.UNAVAILABLE);
        return answer;
    }

    private void hazard(Fault.Cause cause) {
        if (!world.stormy) {
            return;
        }
        world.interleaver.pause();
        int roll = world.random.nextInt(150);
        if (roll < 3) {
            world.advance(Duration.ofSeconds(world.random.nextInt(60)));
        }
        if (roll == 3) {
            world.resizeFromOutside(0.2);
        }
        if (roll == 4 || roll == 5 || world.clock.instant().isAfter(began.plus(FUNCTION_TIMEOUT))) {
            throw new Crash();
        }
        if (roll == 6 || roll == 7) {
            throw new Fault(cause, "injected");
        }
    }

    @Override
    public List<ClusterRef> list() {
        return call(world.cloud::list);
    }

    @Override
    public Optional<Description> describe(ClusterRef ref) {
        return call(() -> world.cloud.describe(ref));
    }

    @Override
    public Description inspect(Description cluster, Interest interest) {
        Description description = call(() -> world.cloud.inspect(cluster, interest));
        seen = description.pools();
        return description;
    }

    @Override
    public Optional<String> rival(Description cluster) {
        return call(() -> world.cloud.rival(cluster));
    }

    @Override
    public boolean rationed() {
        return world.ref.cloud() == Cloud.EMR;
    }

    @Override
    public Receipt resize(Description cluster, Order order) {
        Order sent = new Order(
                order.id(),
                order.cancelsDrain(),
                order.targets(),
                world.bug == Bug.DROPPED_TIMEOUT ? Duration.ZERO : order.drainTimeout(),
                world.bug == Bug.NODE_NAMES_MIXED_UP ? oldestNodes(order) : order.nodes(),
                order.orderTimeout());
        try {
            return call(() -> world.invariants.resize(this, sent, () -> world.cloud.resize(cluster, sent)));
        } catch (Fault fault) {
            return Receipt.failed(fault);
        }
    }

    @Override
    public List<Map<String, List<Point>>> read(List<MetricSource.Wish> requests, Instant now) {
        List<Map<String, List<Point>>> answers = call(() -> world.cloud.read(requests, now));
        // A tick that has fresh points from an earlier read asks for nothing.
        misled = world.happens(0.08)
                && requests.stream().anyMatch(wish -> !wish.queries().isEmpty());
        for (Map<String, List<Point>> series : answers) {
            if (misled) {
                spoil(series);
            }
            if (world.bug == Bug.OLD_METRICS_DATED_NOW && !misled) {
                world.model
                        .figures()
                        .forEach((name, value) -> series.putIfAbsent(name, List.of(new Point(now, value, null))));
            }
            if (world.bug == Bug.NOTHING_READ_AS_IDLE && misled) {
                Metrics.withDerived(new HashMap<>(Map.of(
                                Metrics.MEMORY_ALLOCATED,
                                0.0,
                                Metrics.MEMORY_AVAILABLE,
                                1e6,
                                Metrics.MEMORY_TOTAL,
                                1e6,
                                Metrics.CONTAINERS_PENDING,
                                0.0)))
                        .forEach((name, value) -> series.put(name, List.of(new Point(now, value, null))));
            }
        }
        return answers;
    }

    /** The reply is empty, lacks the backlog, is marked as partial, or is the zeros of a ResourceManager that has just started. */
    private void spoil(Map<String, List<Point>> series) {
        switch (world.random.nextInt(4)) {
            case 0 -> series.clear();
            case 1 -> series.keySet().removeIf(name -> name.contains("Pending"));
            case 2 -> series.replaceAll((name, points) -> name.contains("Memory") ? List.of() : points);
            default ->
                series.replaceAll((name, points) -> points.stream()
                        .map(point -> new Point(
                                point.time(), name.endsWith("AvailablePercentage") ? 100 : 0, point.periodSeconds()))
                        .toList());
        }
    }

    private Map<String, Decision.NodeChoice> oldestNodes(Order order) {
        return order.nodes().keySet().stream()
                .collect(Collectors.toMap(
                        pool -> pool,
                        pool -> new Decision.NodeChoice(
                                world.model.pool(pool).joined().stream()
                                        .limit(order.nodes().get(pool).remove().size())
                                        .map(Worker::id)
                                        .toList(),
                                List.of())));
    }

    @Override
    public Optional<Stored> read(String key) {
        return call(() -> world.store.read(key));
    }

    @Override
    public Optional<String> write(String key, String document, Optional<String> expected, Instant now) {
        if (key.startsWith("history/") && !world.keepsHistory) {
            return call(() -> world.invariants.write(this, key, expected, () -> Optional.of("discarded")));
        }
        String sent = switch (world.bug) {
            case COOLDOWN_NOT_STORED -> document.replace("CooldownEnd", "Forgotten");
            case KEEPS_NOT_STORED -> document.replace("\"keeps\"", "\"lost\"").replace("\"answered\"", "\"forgotten\"");
            case MESSAGE_NOT_REMEMBERED -> document.replace("\"owed\"", "\"forgotten\"");
            default -> document;
        };
        return call(() -> world.invariants.write(
                this,
                key,
                expected,
                () -> world.store.write(
                        key,
                        sent,
                        world.bug == Bug.UNCONDITIONAL_WRITE
                                ? world.store.read(key).map(Stored::revision)
                                : expected,
                        now)));
    }
}
