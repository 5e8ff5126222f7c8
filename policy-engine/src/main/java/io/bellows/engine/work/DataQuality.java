package io.bellows.engine.work;

import io.bellows.engine.Memory;
import io.bellows.engine.metrics.InstanceTypes;
import io.bellows.engine.metrics.NodeHealth;
import io.bellows.engine.metrics.Series;
import io.bellows.engine.pools.ManagedPool;
import io.bellows.engine.pools.Orders;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.readings.SourceState;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.policy.Condition;
import io.bellows.policy.Metric;
import io.bellows.policy.Metrics;
import io.bellows.policy.Policy;
import io.bellows.policy.Source;
import io.bellows.policy.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The one place that judges whether a snapshot's figures are good enough to shrink on. Growth never waits for it. */
public record DataQuality(Situation situation, Memory memory) {
    /** Any one of these says whether work waits. */
    private static final List<String> BACKLOG =
            List.of(Metrics.CONTAINERS_PENDING, Metrics.MEMORY_PENDING, Metrics.PENDING_RATIO);

    /** Figures that account for less than this share of what the cloud runs tell of only a part of the cluster. */
    private static final double LEAST_COVERAGE = 0.75;

    /** Trino is given this long to start on a machine that has just booted. */
    private static final Duration TIME_TO_JOIN = Duration.ofMinutes(3);

    /** A size that was estimated from an instance type is believed only this far. */
    private static final double ESTIMATE_MARGIN = 0.6;

    /** The first reason not to believe the figures, if there is one. */
    public Optional<String> doubt() {
        return missing().or(() -> tooFewNodes()).or(() -> tooLittleMemory());
    }

    /** Figures that are only too old to show the newest nodes hold a shrink, but they are no sign of trouble. */
    public boolean blind() {
        Orders orders = Orders.of(situation, memory);
        Instant measured = situation
                .series(Metrics.MEMORY_TOTAL)
                .newestDated()
                .map(Series.Sample::time)
                .orElse(situation.now());
        Instant grownAt = orders.resizes().grownAt();
        boolean catchingUp = orders.booting() || (grownAt != null && measured.isBefore(grownAt));
        return (catchingUp ? missing() : doubt()).isPresent();
    }

    private Optional<String> missing() {
        Stream<Metric> read = Stream.concat(
                situation.policy().conditions().stream().map(Condition::metric),
                situation.policy().sizesByLoad() && runsYarn() ? essentials() : Stream.empty());
        return ofTrino()
                .or(() -> firstDoubtful(read))
                .or(() -> Optional.ofNullable(situation.cluster().doubt()))
                .or(() -> backlogWentStale());
    }

    /** A Trino cluster may have no YARN, if the cloud lists none or the policy is written for Trino. One whose YARN has ever been seen is taken to have it still. */
    boolean runsYarn() {
        Policy policy = situation.policy();
        boolean mayLackIt = situation.followsTrino()
                && (policy.readTrino() == Source.Use.DEMANDED
                        || situation.snapshot().sources().get(Source.YARN.code()) == SourceState.ABSENT);
        return !mayLackIt
                || policy.readYarn() == Source.Use.DEMANDED
                || memory.experience().trend() != null
                || !situation.series(Metrics.MEMORY_ALLOCATED).samples().isEmpty();
    }

    private Optional<String> ofTrino() {
        TrinoLoad trino = situation.snapshot().trino();
        return !situation.followsTrino()
                ? Optional.empty()
                : trino == null ? Optional.of("Trino could not be read") : trino.doubt();
    }

    private Optional<String> firstDoubtful(Stream<Metric> metrics) {
        return metrics.flatMap(metric -> situation.series(metric).doubt().map(why -> metric.key() + " " + why).stream())
                .findFirst();
    }

    /** A recording need not have the backlog, but one that had it and lost it cannot say that nothing waits. */
    private Optional<String> backlogWentStale() {
        return BACKLOG.stream().anyMatch(name -> situation.figure(name).isPresent())
                ? Optional.empty()
                : firstDoubtful(BACKLOG.stream()
                        .filter(name -> !situation.series(name).samples().isEmpty())
                        .map(Metric::own));
    }

    private Optional<String> tooFewNodes() {
        int running = NodeHealth.workersInService(situation.snapshot());
        double unhealthy = situation.series(Metrics.UNHEALTHY_NODES).currentOrZero();
        return situation
                .figure(Metrics.ACTIVE_NODES)
                .map(active -> active + unhealthy)
                .filter(seen -> seen < LEAST_COVERAGE * running)
                .map(seen -> "YARN's figures cover " + Text.number(seen) + " of the " + running
                        + " nodes that the cloud runs");
    }

    /** With node labels, YARN counts every node, but only the memory of those that have no label. */
    private Optional<String> tooLittleMemory() {
        double nodes = Math.max(1, NodeHealth.workersInService(situation.snapshot()));
        double healthyShare =
                Math.max(0, 1 - situation.series(Metrics.UNHEALTHY_NODES).currentOrZero() / nodes);
        double expected = healthyShare
                * situation.managedPools().stream()
                        .mapToDouble(managed -> managed.pool().inService() * leastMemoryMb(managed))
                        .sum();
        return situation
                .figure(Metrics.MEMORY_TOTAL)
                .filter(total -> total < LEAST_COVERAGE * expected)
                .map(total -> "YARN's figures cover " + Text.number(total)
                        + " MB of memory, too little for the nodes that the cloud runs");
    }

    private static double leastMemoryMb(ManagedPool managed) {
        return Stream.of(managed.settings().nodeMemoryMb(), managed.pool().nodeMemoryMb())
                .filter(Objects::nonNull)
                .mapToDouble(Integer::doubleValue)
                .min()
                .orElseGet(() -> InstanceTypes.unitOf(managed.pool())
                        .map(unit -> ESTIMATE_MARGIN * unit.memoryMb())
                        .orElse(1.0));
    }

    /** What is known to wait for capacity, if anything is. */
    public Optional<String> backlog() {
        return BACKLOG.stream()
                .filter(name -> situation.series(name).currentOrZero() > 0)
                .findFirst()
                .map(name -> "containers are waiting (" + name + " is "
                        + Text.number(situation.series(name).currentOrZero()) + ")")
                .or(() -> Optional.ofNullable(situation.snapshot().trino())
                        .filter(trino -> situation.followsTrino() && trino.requiredWorkers() > 0)
                        .map(trino -> "a Trino query is waiting for workers"));
    }

    /** The series without which the load is not known. */
    private Stream<Metric> essentials() {
        boolean byMemory = !situation.series(Metrics.MEMORY_PENDING).samples().isEmpty();
        return Stream.of(Metrics.MEMORY_ALLOCATED, byMemory ? Metrics.MEMORY_PENDING : Metrics.CONTAINERS_PENDING)
                .map(Metric::own);
    }

    /** Why there may be work on any node that no figure shows, with the way out. */
    public Optional<String> unseenWork() {
        if (situation.source(Source.TRINO) == SourceState.NEVER_REACHED) {
            return Optional.of(
                    "the cluster has Trino, which does not answer, so a shrink could kill its queries; open its port to the function, or set 'readTrino: false' if nothing uses it");
        }
        return situation.cluster().engines().stream()
                .filter(engine -> !situation.policy().ignoreEngines().contains(engine))
                .findFirst()
                .map(engine -> "the cluster has " + engine + ", whose work Bellows cannot see; set 'ignoreEngines: ["
                        + engine.toLowerCase(Locale.ROOT) + "]' if it may lose nodes");
    }

    /** How many machines of the managed pools are paid for, and should run Trino by now, but do not. */
    public int deadWorkers() {
        TrinoLoad trino = situation.snapshot().trino();
        Instant grownAt = memory.resizes().grownAt();
        if (trino == null || (grownAt != null && situation.now().isBefore(grownAt.plus(TIME_TO_JOIN)))) {
            return 0;
        }
        // The machines are counted, because the list of them may lack new ones and still have removed ones.
        Predicate<TrinoLoad.Worker> alive = worker -> worker.state() != TrinoLoad.State.STOPPED
                || memory.drainingWorkers().contains(worker.id());
        int missing = situation
                .pools()
                .filter(pool -> !pool.booting())
                .mapToInt(pool -> Math.max(
                        0,
                        pool.inService() / pool.largestInstance()
                                - (int) trino.in(pool.id()).filter(alive).count()))
                .sum();
        long unlisted = trino.unreadWorkers() == null
                ? missing - trino.count(TrinoLoad.State.STOPPED)
                : trino.unreadWorkers() - trino.count(TrinoLoad.State.UNKNOWN);
        return (int) Math.max(0, missing - Math.max(0, unlisted));
    }
}
