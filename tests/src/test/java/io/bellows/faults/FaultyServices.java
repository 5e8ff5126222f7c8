package io.bellows.faults;

import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.alerts.Announcement;
import io.bellows.core.cloud.Description;
import io.bellows.core.sources.Drainer;
import io.bellows.core.sources.Readings;
import io.bellows.core.sources.WorkSource;
import io.bellows.engine.readings.YarnNode;
import io.bellows.engine.readings.YarnNodeBuilder;
import io.bellows.model.ModelWork;
import io.bellows.policy.Policy;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One invocation's view of YARN, Spark and Trino, and of the chat channel. Any reply may be lost, or be only a part. */
final class FaultyServices implements WorkSource, Drainer, Announcement.Channel {
    /** The last that this invocation was told. */
    Readings shown = Readings.NONE;

    private final World world;
    private final FaultyPass pass;

    FaultyServices(World world, FaultyPass pass) {
        this.world = world;
        this.pass = pass;
    }

    @Override
    public String name() {
        return "The cluster";
    }

    @Override
    public boolean wantedBy(Policy policy) {
        return policy.readsCluster();
    }

    @Override
    public String advice() {
        return "Wait for the storm to end";
    }

    private <T> T call(Supplier<T> service) throws IOException {
        try {
            return pass.call(service);
        } catch (Fault lost) {
            throw new IOException("the reply was cut", lost);
        }
    }

    @Override
    public Readings read(Description cluster, Readings known, Look look) throws IOException {
        if (world.dark || world.yarnDown) {
            throw new IOException("it does not answer");
        }
        Readings work = call(() -> {
            Readings yarn = look.policy().readYarn()
                    ? spoilt(new ModelWork(world.model, world.clock).read(cluster, known, look), look)
                    : known;
            return look.policy().readTrino() ? yarn.withTrino(world.trino.load()) : yarn;
        });
        if (work.nodes() != null) {
            world.invariants.sawYarn();
        }
        shown = work.nodes() == null || !world.happens(0.1)
                ? work
                : new Readings(
                        work.figures(),
                        work.nodes().stream()
                                .filter(node -> world.random.nextBoolean())
                                .toList(),
                        work.applications(),
                        Map.of(),
                        work.spark(),
                        work.trino(),
                        List.of(),
                        work.doubt());
        return shown;
    }

    /** Spark's proxy may be down, and one of YARN's or Spark's lists may come back empty beside the others. */
    private Readings spoilt(Readings work, Look look) {
        List<YarnNode> nodes = work.nodes().stream()
                .map(node -> node.withSpark(null, null, null, null, null))
                .toList();
        if (world.happens(0.06)) {
            List<YarnNode> unowned = nodes.stream()
                    .map(node -> YarnNodeBuilder.builder()
                            .id(node.id())
                            .pool(node.pool())
                            .units(node.units())
                            .containers(node.containers())
                            .draining(node.draining())
                            .memoryMb(node.memoryMb())
                            .vcores(node.vcores())
                            .build())
                    .toList();
            boolean shows = nodes.stream().anyMatch(node -> node.containers() > 0);
            return !shows
                    ? work
                    : world.bug == Bug.EMPTY_LIST_BELIEVED
                            ? new Readings(work.figures(), unowned, List.of(), Map.of(), null, null, List.of(), null)
                            : Readings.ofYarn(work.figures(), unowned, List.of(), Map.of(), List.of());
        }
        boolean contradicts = look.inDepth() && world.happens(0.06);
        if (work.spark() == null || !(contradicts || world.proxyDown || world.happens(0.06))) {
            return work;
        }
        return work.withSpark(
                nodes.stream()
                        .map(node -> look.inDepth()
                                ? node.withSpark(0, 0.0, null, null, node.oldestApplication())
                                : node.withSpark(null, null, null, null, node.oldestApplication()))
                        .toList(),
                work.applications().stream()
                        .map(application -> application.withSpark(null, false))
                        .toList(),
                contradicts ? work.spark() : List.of(),
                Optional.of("Spark could not tell all"),
                Optional.of("Spark's answers contradict one another").filter(unused -> contradicts));
    }

    boolean showedBusy(String id) {
        return Stream.ofNullable(shown.nodes())
                .flatMap(List::stream)
                .anyMatch(node -> node.id().equals(id) && node.containers() > 0);
    }

    @Override
    public void drain(Description cluster, String worker) throws IOException {
        Invariants.require(pass.mode == Mode.LIVE, "a " + pass.mode + " pass drained a worker");
        call(() -> world.invariants.note(
                "drain " + worker, world.trino.put(worker, world.trino.old ? "SHUTTING_DOWN" : "DRAINING")));
    }

    @Override
    public boolean recall(Description cluster, String worker) throws IOException {
        return call(() -> world.bug == Bug.DRAIN_NOT_TAKEN_BACK
                || world.trino.old
                || world.invariants.note("recall " + worker, world.trino.put(worker, "ACTIVE")));
    }

    @Override
    public void checkAccess(Description cluster, String worker) {
        Invariants.require(false, "only doctor checks the access");
    }

    @Override
    public void send(Announcement news) throws IOException {
        Invariants.require(pass.mode != Mode.DRY_RUN, "a dry run sent a message");
        call(() -> world.bug == Bug.MESSAGE_NOT_SENT || world.invariants.heard(news));
    }

    /** In turn, so that a seed repeats. */
    @Override
    public <T, R> List<R> forEach(List<T> workers, Function<T, R> work) {
        return workers.stream().map(work).toList();
    }
}
