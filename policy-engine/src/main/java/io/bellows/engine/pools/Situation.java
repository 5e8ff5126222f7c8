package io.bellows.engine.pools;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Cluster;
import io.bellows.engine.Memory;
import io.bellows.engine.Pool;
import io.bellows.engine.Snapshot;
import io.bellows.engine.metrics.Figures;
import io.bellows.engine.metrics.NodeHealth;
import io.bellows.engine.metrics.Series;
import io.bellows.engine.readings.SourceState;
import io.bellows.policy.Demand;
import io.bellows.policy.Metric;
import io.bellows.policy.Metrics;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import io.bellows.policy.Shuffle;
import io.bellows.policy.Source;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What every stage may read. It never changes.
 *
 * @param managedPools the pools that the policy resizes, most preferred first
 */
public record Situation(
        Policy policy,
        Snapshot snapshot,
        Figures figures,
        List<ManagedPool> managedPools,
        Timetable timetable,
        NodeHealth health) {
    /** {@code usedMarkets} are the markets of fleets that have been seen with capacity. */
    public static Situation of(Policy policy, Snapshot snapshot, List<String> usedMarkets) {
        return at(snapshot.time(), policy, snapshot, usedMarkets);
    }

    /** With the bounds that are in force at another time. */
    public static Situation at(Instant time, Policy policy, Snapshot snapshot, List<String> usedMarkets) {
        List<ManagedPool> managed = ManagedPool.choose(policy, snapshot.pools(), usedMarkets);
        Timetable timetable = Timetable.at(time, policy, snapshot.warm(), snapshot.raises());
        return new Situation(
                policy, snapshot, new Figures(policy, snapshot), managed, timetable, NodeHealth.of(snapshot));
    }

    /** With the forecast's floor for that time, if the policy has one. */
    public Situation foreseeing(Instant time, Memory memory) {
        Demand demand = policy.demand();
        if (!policy.forecast() || demand == null || managedPools.isEmpty()) {
            return this;
        }
        int perNode = managedPools.get(0).perNode();
        Duration sampled = series(Metrics.MEMORY_ALLOCATED)
                .current()
                .map(Series.Sample::period)
                .orElse(Duration.ZERO);
        return new Forecast(memory)
                .floorAt(time, sampled, thrift(demand))
                .map(floor -> timetable.expecting(floor.expected(), floor.nodes() * perNode))
                .map(raised -> new Situation(policy, snapshot, figures, managedPools, raised, health))
                .orElse(this);
    }

    /** Fewer nodes are worth ordering where they stay long after their work, because they may hold data or a drain waits for applications. */
    private double thrift(Demand demand) {
        double thrift = switch (demand) {
            case COST -> 2;
            case BALANCED -> 1;
            case SPEED -> 0.5;
        };
        boolean keptForData = policy.shuffle() == Shuffle.LOCAL && source(Source.SPARK) != SourceState.READ;
        boolean drainWaits = cluster().drainWaitsFor() == Cluster.DrainWaitsFor.APPLICATIONS;
        return thrift * (keptForData ? 2 : 1) * (drainWaits ? 2 : 1);
    }

    public Instant now() {
        return snapshot.time();
    }

    public Cluster cluster() {
        return snapshot.cluster();
    }

    /** The bounds that are in force. */
    public int min() {
        return timetable.min();
    }

    public int max() {
        return timetable.max();
    }

    /** The newest value of one of the cluster's own series, unless it is stale. */
    public Optional<Double> figure(String name) {
        return series(name).current().map(Series.Sample::value);
    }

    public Series series(Metric metric) {
        return figures.series(metric);
    }

    public Series series(String name) {
        return figures.series(name);
    }

    /** The time, if it is still to come. */
    public Optional<Instant> pending(@Nullable Instant time) {
        return Optional.ofNullable(time).filter(now()::isBefore);
    }

    /** The end of a wait that began at this time, if it is still to come. */
    public Optional<Instant> pending(@Nullable Instant began, Duration wait) {
        return pending(began == null ? null : began.plus(wait));
    }

    /** The pools that the policy resizes. */
    public Stream<Pool> pools() {
        return managedPools.stream().map(ManagedPool::pool);
    }

    public boolean manages(String poolId) {
        return pools().anyMatch(pool -> pool.id().equals(poolId));
    }

    /** The workers that the policy does not resize. */
    public Stream<Pool> unmanaged() {
        return snapshot.pools().stream().filter(pool -> pool.role() != Role.MASTER && !manages(pool.id()));
    }

    /** All the workers, those that the policy resizes first. */
    public Stream<Pool> workers() {
        return Stream.concat(pools(), unmanaged());
    }

    /** A recording need not say what became of a source. That then follows from the policy, and from what the snapshot has. */
    public SourceState source(Source source) {
        Object answer = switch (source) {
            case YARN -> snapshot.nodes();
            case SPARK -> snapshot.spark();
            case TRINO -> snapshot.trino();
        };
        SourceState stated = snapshot.sources()
                .getOrDefault(source.code(), source == Source.TRINO ? SourceState.ABSENT : SourceState.NEVER_REACHED);
        return switch (policy.use(source)) {
            case OFF -> SourceState.OFF;
            case DEMANDED -> answer == null ? SourceState.LOST : SourceState.READ;
            case IF_IT_ANSWERS ->
                answer != null ? SourceState.READ : stated == SourceState.OFF ? SourceState.NEVER_REACHED : stated;
        };
    }

    /** Whether the cluster is sized by Trino's load, and Trino's workers are drained before they go. */
    public boolean followsTrino() {
        return source(Source.TRINO) == SourceState.READ || source(Source.TRINO) == SourceState.LOST;
    }

    /**
     * Whether a busy node of the pool can be drained without harm. Bellows must be able to end the drain before it runs
     * out, unless the policy has stated what a drain may end.
     */
    public boolean drainsSafely(Pool pool) {
        return !pool.hasNoDrain()
                && !pool.has(Pool.Trait.UNTIMED_DRAIN)
                && (cluster().canTakeBack() || policy.gracefulDecommissionTimeout() != null);
    }

    /** The maximum of a pool's entry. One that only repeats the policy's own is raised with it. */
    public int maxOf(ManagedPool managed) {
        int own = requireNonNullElse(managed.settings().max(), Integer.MAX_VALUE);
        return own >= policy.limits().max() ? Math.max(own, timetable.max()) : own;
    }

    /** The most On-Demand capacity at which this pool may still grow. */
    public int onDemandCap(ManagedPool managed) {
        int stated = managed.unasked() ? 0 : requireNonNullElse(policy.limits().maxOnDemand(), Integer.MAX_VALUE);
        return Math.max(stated, timetable.raisedOnDemand());
    }
}
