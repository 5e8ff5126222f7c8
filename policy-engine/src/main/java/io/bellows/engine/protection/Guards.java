package io.bellows.engine.protection;

import io.bellows.engine.Cluster;
import io.bellows.engine.Memory;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.memory.Keep;
import io.bellows.engine.metrics.Series;
import io.bellows.engine.pools.ManagedPool;
import io.bellows.engine.pools.Obstacle;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.work.DataQuality;
import io.bellows.policy.Condition;
import io.bellows.policy.Metrics;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import io.bellows.policy.Shuffle;
import io.bellows.policy.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** What stands between a wish to shrink and a shrink. */
public record Guards(Situation situation, Memory memory) {
    private static final Duration AFTER_OUTSIDE_CHANGE = Duration.ofMinutes(15);
    private static final double FULLEST_HDFS_PERCENT = 80;

    /** Where the cloud chooses the nodes it may choose the same one again, so a shrink waits this long after a drain was taken back. */
    private static final Duration AFTER_TAKING_BACK = Duration.ofMinutes(15);

    /** Why the cluster must not shrink at all now, if it must not. */
    public Optional<Obstacle> againstScaleIn() {
        DataQuality quality = new DataQuality(situation, memory);
        return quality.doubt()
                .map(doubt -> Obstacle.of(Reason.STALE_DATA, doubt))
                .or(() -> quality.backlog()
                        .filter(unused -> !memory.experience().growthDoesNotHelp())
                        .map(why -> Obstacle.of(Reason.WORK_WAITING, why)))
                .or(this::heldByCondition)
                .or(this::afterOutsideChange);
    }

    private Optional<Obstacle> afterOutsideChange() {
        Instant time = memory.resizes().outsideChangeAt();
        return situation
                .pending(time, AFTER_OUTSIDE_CHANGE)
                .map(end -> new Obstacle(
                        Reason.OUTSIDE_CHANGE, "the cluster was resized by hand, or by another tool, at " + time, end));
    }

    private Optional<Obstacle> heldByCondition() {
        for (Condition when : situation.policy().holdScaleInWhile()) {
            Series series = situation.series(when.metric());
            // A guard errs toward holding. One breaching period is enough,
            // and so is the newest point, or any point where there are gaps.
            DoubleStream values = series.window(when)
                    .map(window -> window.values().stream().mapToDouble(value -> value))
                    .orElseGet(() -> series.lastValues(when.span()));
            if (!when.metric().statistic().accumulates()) {
                Duration newest = Duration.ofSeconds(1);
                DoubleStream unfinished =
                        situation.series(Series.unfinishedKey(when.metric())).lastValues(newest);
                values = DoubleStream.concat(DoubleStream.concat(unfinished, series.lastValues(newest)), values);
            }
            OptionalDouble breach = values.filter(value -> when.comparison().holds(value, when.threshold()))
                    .findFirst();
            if (breach.isPresent()) {
                return Optional.of(Obstacle.of(
                        Reason.SCALE_IN_HELD,
                        "the policy holds scale-in while " + when.metric().key() + " is " + when.test()
                                + ", and it was " + Text.number(breach.getAsDouble())));
            }
            if (when.metric().statistic().accumulates() && series.window(when).isEmpty()) {
                return Optional.of(Obstacle.of(Reason.STALE_DATA, when.metric().key() + " has gaps"));
            }
        }
        return Optional.empty();
    }

    /**
     * The size that each pool must keep for its data and its running work. Every shrink is held to this, whatever proposed it.
     *
     * @param overMaximum whether the cluster is above a maximum, which may drain nodes that are only busy
     */
    public Map<String, Plan.Least> keeps(boolean overMaximum) {
        Map<String, Plan.Least> keeps = new HashMap<>();
        situation
                .managedPools()
                .forEach(managed -> least(managed, overMaximum).ifPresent(keep -> keeps.put(managed.id(), keep)));
        return keeps;
    }

    private Optional<Plan.Least> least(ManagedPool managed, boolean overMaximum) {
        Pool pool = managed.pool();
        boolean byTotals = !overMaximum
                && situation.snapshot().nodes() == null
                && dataAtRisk()
                && holdsJobData(situation.policy(), pool);
        return Stream.of(
                        ambiguous(managed),
                        unseenWork(pool),
                        hdfs(pool),
                        placement(pool).least(overMaximum),
                        possiblyBusy(pool, overMaximum),
                        byTotals ? new TotalsGuard(situation, memory).least(pool) : Optional.<Plan.Least>empty(),
                        resting(pool).filter(unused -> !overMaximum))
                .flatMap(Optional::stream)
                .max(Comparator.comparingInt(Plan.Least::units));
    }

    /** The holds that only a person can end. */
    public Stream<String> standing() {
        return situation.managedPools().stream()
                .flatMap(managed -> Stream.of(ambiguous(managed), unseenWork(managed.pool())))
                .flatMap(Optional::stream)
                .map(least -> least.why().detail())
                .distinct();
    }

    private static Optional<Plan.Least> ambiguous(ManagedPool managed) {
        if (managed.alternatives().isEmpty()) {
            return Optional.empty();
        }
        String why =
                "the policy was written for one group, which could be " + String.join(" or ", managed.alternatives())
                        + "; name it under 'pools', as 'bellows import CLUSTER' does";
        return Plan.Least.of(Integer.MAX_VALUE, Reason.POOL_AMBIGUOUS, why);
    }

    private Optional<Plan.Least> unseenWork(Pool pool) {
        return new DataQuality(situation, memory)
                .unseenWork()
                .flatMap(why -> Plan.Least.of(pool.running(), Reason.UNSEEN_WORK, why));
    }

    /** Whether a shrink would lose shuffle data: the jobs keep it on the workers, and the drain does not wait for it. */
    public boolean dataAtRisk() {
        return situation.cluster().drainWaitsFor() == Cluster.DrainWaitsFor.CONTAINERS
                && situation.pools().anyMatch(pool -> holdsJobData(situation.policy(), pool));
    }

    /** Where a busy node cannot be drained safely, only idle ones go. Without YARN's list, each container may be on a node of its own. */
    private Optional<Plan.Least> possiblyBusy(Pool pool, boolean overMaximum) {
        if (situation.snapshot().nodes() != null || Placement.mayDrainBusyNodes(situation, pool, overMaximum)) {
            return Optional.empty();
        }
        Series counted = situation.series(Metrics.CONTAINERS_ALLOCATED);
        String why = pool.hasNoDrain()
                ? "the cloud removes nodes without a drain"
                : pool.has(Pool.Trait.UNTIMED_DRAIN)
                        ? "a fleet cannot grow while it drains"
                        : "this cluster cannot cancel a drain";
        boolean uncounted = counted.samples().isEmpty()
                ? overMaximum && pool.hasNoDrain()
                : counted.current().isEmpty();
        int containers = (int) Math.min(1e6, counted.currentOrZero());
        String running = (uncounted ? "" : containers + " ") + "containers may be running on " + pool.id();
        int units = uncounted ? pool.running() : Math.min(pool.running(), containers * pool.largestInstance());
        return Plan.Least.inUse(units, why + ", and " + running + " (YARN would show where)", null);
    }

    private Optional<Plan.Least> hdfs(Pool pool) {
        if (pool.role() != Role.CORE) {
            return Optional.empty();
        }
        Series use = situation.series(Metrics.HDFS_UTILIZATION);
        if (use.doubt().isPresent()) {
            String why = pool.id() + " holds HDFS data and HDFSUtilization "
                    + use.doubt().get();
            return Plan.Least.of(pool.requested(), Reason.HDFS_GUARD, why);
        }
        double percent = use.current().orElseThrow().value();
        int units = (int) Math.ceil(pool.running() * percent / FULLEST_HDFS_PERCENT);
        String why = "HDFS is " + Text.number(percent) + "% full, and " + pool.id() + " needs " + units
                + " to stay under " + Text.number(FULLEST_HDFS_PERCENT) + "%";
        return Plan.Least.of(units, Reason.HDFS_GUARD, why);
    }

    /** Holds a pool whose drain was taken back lately, if the cloud would choose its nodes again. */
    private Optional<Plan.Least> resting(Pool pool) {
        List<Keep> needed = memory.protection().keeps().in(pool.id());
        return situation
                .pending(memory.protection().takenBackAt(), AFTER_TAKING_BACK)
                .filter(unused -> !pool.has(Pool.Trait.CHOOSES_NODES) && !needed.isEmpty())
                .flatMap(end -> Plan.Least.inUse(
                        pool.requested(),
                        "the last drain of " + pool.id() + " had to be taken back, and " + KeepWords.owners(needed)
                                + " still needs nodes there",
                        end));
    }

    /** Whether jobs leave data on the pool's nodes. Under Enhanced Flexibility Mode it is on the primary workers. */
    static boolean holdsJobData(Policy policy, Pool pool) {
        return policy.shuffle() == Shuffle.LOCAL && !pool.has(Pool.Trait.IMMEDIATE_REMOVAL);
    }

    /** Whether these pools can reach their targets, or else their requested sizes, with nodes that are of no use to any job. */
    public boolean onlySpentNodesLeave(List<Pool> pools, Map<String, Integer> targets) {
        return pools.stream()
                .allMatch(
                        pool -> placement(pool).onlySpentNodesLeave(targets.getOrDefault(pool.id(), pool.requested())));
    }

    public Placement placement(Pool pool) {
        return new Placement(situation, pool, memory.protection());
    }
}
