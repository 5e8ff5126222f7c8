package io.bellows.policy;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A checked policy.
 *
 * @param pools the pools to manage, most preferred first
 * @param orderTimeout how long ordered nodes may fail to arrive before the order counts as stuck
 * @param readSpark whether to read the running Spark applications, which implies {@code readYarn}
 * @param keepShuffleFor how long a job's output is kept after the job has ended, while its application lives
 */
@RecordBuilder
public record Policy(
        Limits limits,
        List<PoolChoice> pools,
        List<Rule> rules,
        @Nullable Demand demand,
        @Nullable DataprocAlgorithm algorithm,
        @Nullable Duration gracefulDecommissionTimeout,
        List<Condition> holdScaleInWhile,
        List<Schedule> schedules,
        boolean readYarn,
        Duration orderTimeout,
        Shuffle shuffle,
        boolean readSpark,
        boolean readTrino,
        Duration keepShuffleFor)
        implements PolicyBuilder.With {
    public static final Duration DEFAULT_ORDER_TIMEOUT = Duration.ofMinutes(20);
    public static final Duration DEFAULT_KEEP_SHUFFLE = Duration.ofMinutes(5);
    public static final Duration LONGEST_DRAIN = Duration.ofHours(24);
    public static final List<PoolChoice> TASK_POOLS = List.of(PoolChoice.of(Role.TASK, 0, null, null));

    public Policy {
        pools = pools.isEmpty() ? TASK_POOLS : List.copyOf(pools);
        rules = List.copyOf(rules);
        holdScaleInWhile = List.copyOf(holdScaleInWhile);
        schedules = List.copyOf(schedules);
        readYarn = readYarn || readSpark;
    }

    /** A policy with only the parts that the clouds' own formats have. */
    public static Policy plain(
            Limits limits,
            List<PoolChoice> pools,
            List<Rule> rules,
            @Nullable Demand demand,
            @Nullable DataprocAlgorithm algorithm,
            @Nullable Duration drain) {
        return new Policy(
                limits,
                pools,
                rules,
                demand,
                algorithm,
                drain,
                List.of(),
                List.of(),
                false,
                DEFAULT_ORDER_TIMEOUT,
                Shuffle.LOCAL,
                false,
                false,
                DEFAULT_KEEP_SHUFFLE);
    }

    /** The rules of the whole policy, then those of each pool. */
    public List<Rule> allRules() {
        List<Rule> all = new ArrayList<>(rules);
        pools.forEach(pool -> all.addAll(pool.rules()));
        return List.copyOf(all);
    }

    /** Every condition that a rule or a guard tests. */
    public List<Condition> conditions() {
        return Stream.concat(allRules().stream().map(Rule::when), holdScaleInWhile.stream())
                .toList();
    }

    public boolean sizesByLoad() {
        return demand != null || algorithm != null;
    }

    /** Whether it reads any of the cluster's own services, and so needs to know its machines. */
    public boolean readsCluster() {
        return readYarn || readTrino;
    }
}
