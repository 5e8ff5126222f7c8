package io.bellows.faults;

import io.bellows.core.ClusterRef;
import io.bellows.core.Clusters;
import io.bellows.core.Deployment;
import io.bellows.core.Description;
import io.bellows.core.Fault;
import io.bellows.core.MetricSource;
import io.bellows.core.Mode;
import io.bellows.core.Reconciler;
import io.bellows.core.Request;
import io.bellows.core.Store;
import io.bellows.core.internal.ticks.BatchVisitor;
import io.bellows.engine.Cloud;
import io.bellows.engine.Point;
import io.bellows.engine.Pool;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** One invocation's view of the world: a skewed clock, and ports that may fail or crash before and after every call. */
final class FaultyPass implements Clusters, MetricSource, Store, Runnable {
    private static final Duration FUNCTION_TIMEOUT = Duration.ofSeconds(120);

    final Mode mode;
    final Instant began;
    List<Pool> seen = List.of();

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
                List.of(),
                clock,
                world.invariants);
        try {
            if (tick) {
                new BatchVisitor(deployment).visit(List.of(world.ref), 1 + world.random.nextInt(500), () -> false);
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

    private <T> T call(Supplier<T> port) {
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
        Order sent = world.bug == Bug.DROPPED_TIMEOUT
                ? new Order(order.id(), order.cancelsDrain(), order.targets(), Duration.ZERO, order.nodes(), null)
                : order;
        try {
            return call(() -> world.invariants.resize(this, sent, () -> world.cloud.resize(cluster, sent)));
        } catch (Fault fault) {
            return Receipt.failed(fault);
        }
    }

    @Override
    public List<Map<String, List<Point>>> read(List<MetricSource.Wish> requests, Instant now) {
        return call(() -> world.cloud.read(requests, now)).stream()
                .map(series -> {
                    if (world.bug == Bug.OLD_METRICS_DATED_NOW) {
                        world.model
                                .figures()
                                .forEach((name, value) ->
                                        series.putIfAbsent(name, List.of(new Point(now, value, null))));
                    }
                    return series;
                })
                .toList();
    }

    @Override
    public Optional<Stored> read(String key) {
        return call(() -> world.store.read(key));
    }

    @Override
    public Optional<String> write(String key, String document, Optional<String> expected, Instant now) {
        String sent = world.bug == Bug.COOLDOWN_NOT_STORED ? document.replace("CooldownEnd", "Forgotten") : document;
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
