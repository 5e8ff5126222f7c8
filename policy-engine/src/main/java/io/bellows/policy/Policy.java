package io.bellows.policy;

import static java.util.Objects.requireNonNullElse;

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
 * @param readSpark Spark is read through YARN, so demanding it demands YARN, and turning YARN off turns it off
 * @param ignoreEngines the engines whose work may be lost in a shrink
 * @param keepShuffleFor how long a job's output is kept after the job has ended, while its application lives
 * @param forecast whether a floor is learnt from the work that comes back each day or week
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
        Source.Use readYarn,
        Duration orderTimeout,
        Shuffle shuffle,
        Source.Use readSpark,
        Source.Use readTrino,
        List<String> ignoreEngines,
        Duration keepShuffleFor,
        boolean forecast)
        implements PolicyBuilder.With {
    public static final Duration DEFAULT_ORDER_TIMEOUT = Duration.ofMinutes(20);
    public static final Duration DEFAULT_KEEP_SHUFFLE = Duration.ofMinutes(5);
    public static final Duration LONGEST_DRAIN = Duration.ofHours(24);
    /** The engines whose work neither YARN nor Bellows can see. */
    public static final List<String> UNREADABLE_ENGINES = List.of("Presto", "HBase");

    public static final List<PoolChoice> TASK_POOLS = List.of(PoolChoice.of(Role.TASK, 0, null, null));

    /** The builder passes null for what it was not given, and that becomes the default. */
    public Policy {
        pools = pools.isEmpty() ? TASK_POOLS : List.copyOf(pools);
        rules = List.copyOf(requireNonNullElse(rules, List.of()));
        holdScaleInWhile = List.copyOf(requireNonNullElse(holdScaleInWhile, List.of()));
        schedules = List.copyOf(requireNonNullElse(schedules, List.of()));
        ignoreEngines = List.copyOf(requireNonNullElse(ignoreEngines, List.of()));
        orderTimeout = requireNonNullElse(orderTimeout, DEFAULT_ORDER_TIMEOUT);
        shuffle = requireNonNullElse(shuffle, Shuffle.LOCAL);
        keepShuffleFor = requireNonNullElse(keepShuffleFor, DEFAULT_KEEP_SHUFFLE);
        readTrino = requireNonNullElse(readTrino, Source.Use.IF_IT_ANSWERS);
        readYarn =
                readSpark == Source.Use.DEMANDED ? readSpark : requireNonNullElse(readYarn, Source.Use.IF_IT_ANSWERS);
        readSpark = readYarn == Source.Use.OFF ? readYarn : requireNonNullElse(readSpark, Source.Use.IF_IT_ANSWERS);
    }

    /** A policy that only keeps these pools within these bounds. */
    public static Policy plain(Limits limits, List<PoolChoice> pools) {
        return PolicyBuilder.builder().limits(limits).pools(pools).build();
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

    public Source.Use use(Source source) {
        return switch (source) {
            case YARN -> readYarn;
            case SPARK -> readSpark;
            case TRINO -> readTrino;
        };
    }
}
