package io.bellows.engine.protection;

import io.bellows.engine.Cluster;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.memory.Protection;
import io.bellows.engine.memory.UnhelpfulGrowthDetector;
import io.bellows.engine.metrics.Series;
import io.bellows.engine.planning.DecisionContext;
import io.bellows.engine.planning.Draft;
import io.bellows.engine.planning.TakeBack;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.work.DataQuality;
import io.bellows.policy.Condition;
import io.bellows.policy.Metrics;
import io.bellows.policy.Role;
import io.bellows.policy.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** What stands between a wish to shrink and a shrink. */
public final class Guards {
    private static final Duration AFTER_OUTSIDE_CHANGE = Duration.ofMinutes(15);
    private static final double FULLEST_HDFS_PERCENT = 80;

    private Guards() {}

    /** A hold, if the cluster must not shrink at all now. */
    public static Optional<Draft> againstScaleIn(DecisionContext context) {
        return DataQuality.doubt(context)
                .map(doubt -> Draft.hold(Reason.STALE_DATA, doubt))
                .or(() -> waitingWork(context))
                .or(() -> heldByCondition(context))
                .or(() -> Optional.ofNullable(context.memory.outsideChangeAt)
                        .flatMap(time -> context.pending(time.plus(AFTER_OUTSIDE_CHANGE)))
                        .map(end -> Draft.hold(
                                        Reason.OUTSIDE_CHANGE,
                                        "someone else resized the cluster at " + context.memory.outsideChangeAt)
                                .until(end)));
    }

    private static Optional<Draft> waitingWork(DecisionContext context) {
        return backlog(context)
                .filter(unused -> !UnhelpfulGrowthDetector.provenIn(context.memory))
                .map(why -> Draft.hold(Reason.WORK_WAITING, why));
    }

    /** What is known to wait for capacity, if anything is. */
    public static Optional<String> backlog(DecisionContext context) {
        return DataQuality.BACKLOG.stream()
                .flatMap(name -> context
                        .series(name)
                        .current()
                        .filter(sample -> sample.value() > 0)
                        .map(sample -> "containers are waiting (" + name + " is " + Text.number(sample.value()) + ")")
                        .stream())
                .findFirst()
                .or(() -> Optional.ofNullable(context.snapshot.trino())
                        .filter(trino -> trino.requiredWorkers() > 0)
                        .map(trino -> "a Trino query is waiting for workers"));
    }

    private static Optional<Draft> heldByCondition(DecisionContext context) {
        for (Condition when : context.policy.holdScaleInWhile()) {
            Series series = context.series(when.metric());
            // A guard errs toward holding. One breaching period is enough,
            // and so is the newest point, or any point where there are gaps.
            DoubleStream values = series.window(when)
                    .map(window -> window.values().stream().mapToDouble(value -> value))
                    .orElseGet(() -> series.lastValues(when.span()));
            if (!when.metric().statistic().accumulates()) {
                Duration newest = Duration.ofSeconds(1);
                DoubleStream unfinished =
                        context.series(Series.unfinishedKey(when.metric())).lastValues(newest);
                values = DoubleStream.concat(DoubleStream.concat(unfinished, series.lastValues(newest)), values);
            }
            OptionalDouble breach = values.filter(value -> when.comparison().holds(value, when.threshold()))
                    .findFirst();
            if (breach.isPresent()) {
                return Optional.of(Draft.hold(
                        Reason.SCALE_IN_HELD,
                        "the policy holds scale-in while " + when.metric().key() + " is " + when.test()
                                + ", and it was " + Text.number(breach.getAsDouble())));
            }
            if (when.metric().statistic().accumulates() && series.window(when).isEmpty()) {
                return Optional.of(Draft.hold(Reason.STALE_DATA, when.metric().key() + " has gaps"));
            }
        }
        return Optional.empty();
    }

    /**
     * The size that each pool must keep for its data and its running work. Every shrink is held to this, whatever proposed it.
     *
     * @param overMaximum whether the cluster is above a maximum, which may drain nodes that are only busy
     */
    public static Map<String, Plan.Keep> keeps(DecisionContext context, boolean overMaximum) {
        Map<String, Plan.Keep> keeps = new HashMap<>();
        context.pools()
                .forEach(pool -> Stream.of(
                                hdfs(context, pool),
                                context.placement(pool).least(overMaximum),
                                possiblyBusy(context, pool).filter(unused -> !overMaximum),
                                TakeBack.resting(context, pool).filter(unused -> !overMaximum))
                        .flatMap(Optional::stream)
                        .max(Comparator.comparingInt(Plan.Keep::units))
                        .ifPresent(keep -> keeps.put(pool.id(), keep)));
        return keeps;
    }

    /** Brings what is known of the nodes up to date. */
    public static void observe(DecisionContext context) {
        Optional<Instant> emptyAt = context.series(Metrics.CONTAINERS_ALLOCATED)
                .current()
                .filter(sample -> sample.dated()
                        && sample.value() == 0
                        && DataQuality.doubt(context).isEmpty())
                .map(Series.Sample::time);
        boolean workWaits = context.series(Metrics.CONTAINERS_PENDING).currentOrZero() > 0;
        context.memory.remember(
                context.memory.protection().after(context.policy, context.snapshot, workWaits, emptyAt));
    }

    /** Whether a shrink would lose shuffle data: the jobs keep it on the workers, and the drain does not wait for it. */
    public static boolean dataAtRisk(DecisionContext context) {
        return context.cluster.drainWaitsFor() == Cluster.DrainWaitsFor.CONTAINERS
                && context.pools().anyMatch(pool -> Protection.holdsJobData(context.policy, pool));
    }

    /**
     * A fleet runs its resizes in sequence, so draining one busy node would hold up its growth until that node's work ends.
     * Without YARN's list, each container may be on a node of its own.
     */
    private static Optional<Plan.Keep> possiblyBusy(DecisionContext context, Pool pool) {
        if (context.snapshot.nodes() != null || !pool.has(Pool.Trait.UNTIMED_DRAIN)) {
            return Optional.empty();
        }
        int containers =
                (int) Math.min(1e6, context.series(Metrics.CONTAINERS_ALLOCATED).currentOrZero());
        return Optional.of(new Plan.Keep(
                containers * pool.largestInstance(),
                new Plan.Obstacle(
                        Reason.NODES_IN_USE,
                        "a fleet cannot grow while it drains, and " + containers + " containers may be running on "
                                + pool.id() + " (readYarn would show where)")));
    }

    private static Optional<Plan.Keep> hdfs(DecisionContext context, Pool pool) {
        if (pool.role() != Role.CORE) {
            return Optional.empty();
        }
        Series use = context.series(Metrics.HDFS_UTILIZATION);
        if (use.doubt().isPresent()) {
            return Optional.of(new Plan.Keep(
                    pool.requested(),
                    new Plan.Obstacle(
                            Reason.HDFS_GUARD,
                            pool.id() + " holds HDFS data and HDFSUtilization "
                                    + use.doubt().get())));
        }
        double percent = use.current().orElseThrow().value();
        int units = (int) Math.ceil(pool.running() * percent / FULLEST_HDFS_PERCENT);
        return Optional.of(new Plan.Keep(
                units,
                new Plan.Obstacle(
                        Reason.HDFS_GUARD,
                        "HDFS is " + Text.number(percent) + "% full, and " + pool.id() + " needs " + units
                                + " to stay under " + Text.number(FULLEST_HDFS_PERCENT) + "%")));
    }
}
