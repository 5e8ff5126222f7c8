package io.bellows.faults;

import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.alerts.Announcement;
import io.bellows.core.cloud.Description;
import io.bellows.core.sources.Drainer;
import io.bellows.core.sources.Readings;
import io.bellows.core.sources.WorkSource;
import io.bellows.engine.readings.YarnNode;
import io.bellows.model.ModelWork;
import io.bellows.policy.Source;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One invocation's view of YARN, Spark and Trino, and of the chat channel. Any reply may be lost, or be only a part. */
final class FaultyServices implements Announcement.Channel {
    /** The last that this invocation was told. */
    Readings shown = Readings.NONE;

    private final Set<String> busy = new HashSet<>();
    private final World world;
    private final FaultyPass pass;

    FaultyServices(World world, FaultyPass pass) {
        this.world = world;
        this.pass = pass;
    }

    @Override
    public String name() {
        return "chat";
    }

    List<WorkSource> sources() {
        return List.of(new Service(Source.YARN), new Service(Source.SPARK), new Trino());
    }

    private class Service implements WorkSource {
        private final Source source;

        Service(Source source) {
            this.source = source;
        }

        @Override
        public Source source() {
            return source;
        }

        @Override
        public String advice() {
            return "Wait for the storm to end";
        }

        @Override
        public Readings read(Description cluster, Readings known, Look look) throws IOException {
            if (world.dark || world.yarnDown || (source == Source.YARN && !world.has(Kind.YARN))) {
                throw new IOException("it does not answer");
            }
            ModelWork model = new ModelWork(world.model, world.clock, source);
            shown = switch (source) {
                case YARN -> spoiltYarn(call(() -> model.read(cluster, known, look)));
                case SPARK -> spoiltSpark(model.read(cluster, known, look), look);
                case TRINO ->
                    call(() -> known.plusTrino(
                            world.bug == Bug.SILENCE_READ_AS_STOPPED
                                    ? world.trino.load().asCounted(0, 0)
                                    : world.trino.load()));
            };
            Stream.ofNullable(shown.nodes())
                    .flatMap(List::stream)
                    .filter(node -> node.containers() > 0)
                    .forEach(node -> busy.add(node.id()));
            return shown;
        }
    }

    private <T> T call(Supplier<T> service) throws IOException {
        try {
            return pass.call(service);
        } catch (Fault lost) {
            throw new IOException("the reply was cut", lost);
        }
    }

    /** YARN's list of applications may come back empty beside the others, and its list of nodes may be only a part. */
    private Readings spoiltYarn(Readings work) {
        if (work.nodes() == null) {
            return work;
        }
        world.invariants.sawYarn();
        if (world.happens(world.bug == Bug.EMPTY_LIST_BELIEVED ? 0.3 : 0.06)
                && work.nodes().stream().anyMatch(node -> node.containers() > 0)) {
            List<YarnNode> unowned = work.nodes().stream()
                    .map(node -> node.withApplicationMaster(false).withOldestApplication(null))
                    .toList();
            return world.bug == Bug.EMPTY_LIST_BELIEVED
                    ? work.withNodes(unowned).withApplications(List.of())
                    : Readings.ofYarn(work.figures(), unowned, List.of(), Map.of(), List.of());
        }
        return world.happens(0.1)
                ? work.withNodes(work.nodes().stream()
                        .filter(node -> world.random.nextBoolean())
                        .toList())
                : work;
    }

    /** Spark's proxy may be down, and one of its lists may come back empty beside the others. */
    private Readings spoiltSpark(Readings work, WorkSource.Look look) {
        boolean contradicts = look.inDepth() && world.happens(0.06);
        if (work.spark() == null || !(contradicts || world.proxyDown || world.happens(0.06))) {
            return work;
        }
        return work.withSpark(
                work.nodes().stream()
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

    /** In any of this invocation's reads. */
    boolean showedBusy(String id) {
        return busy.contains(id);
    }

    private final class Trino extends Service implements Drainer {
        Trino() {
            super(Source.TRINO);
        }

        @Override
        public void drain(Description cluster, String worker) throws IOException {
            Invariants.require(pass.mode == Mode.LIVE, "a " + pass.mode + " pass drained a worker");
            reach(worker);
            call(() -> world.invariants.note(
                    "drain " + worker, world.trino.put(worker, world.trino.old ? "SHUTTING_DOWN" : "DRAINING")));
        }

        @Override
        public boolean recall(Description cluster, String worker) throws IOException {
            reach(worker);
            return call(() -> world.bug == Bug.DRAIN_NOT_TAKEN_BACK
                    || world.trino.old
                    || world.invariants.note("recall " + worker, world.trino.put(worker, "ACTIVE")));
        }

        private void reach(String worker) throws IOException {
            if (!world.trino.answers(worker)) {
                throw new IOException("Connection refused");
            }
        }

        @Override
        public void checkAccess(Description cluster, String worker) {
            Invariants.require(false, "only doctor checks the access");
        }

        /** In turn, so that a seed repeats. */
        @Override
        public <T, R> List<R> forEach(List<T> workers, Function<T, R> work) {
            return workers.stream().map(work).toList();
        }
    }

    @Override
    public void send(Announcement news) throws IOException {
        Invariants.require(pass.mode != Mode.DRY_RUN, "a dry run sent a message");
        call(() -> world.bug == Bug.MESSAGE_NOT_SENT || world.invariants.heard(news));
    }
}
