package io.bellows.engine.metrics;

import io.bellows.engine.memory.RecentUse;
import io.bellows.policy.Metric;
import io.bellows.policy.Metrics;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import io.bellows.policy.Shuffle;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A series that a policy reads: how finely, and how far back. */
public record Query(Metric metric, Duration period, Duration lookback) {
    private static final Duration USUAL_PERIOD = Duration.ofMinutes(5);

    /** What sizing by load reads. */
    private static final List<Metric> LOAD = Stream.of(
                    Metrics.MEMORY_ALLOCATED,
                    Metrics.MEMORY_RESERVED,
                    Metrics.MEMORY_PENDING,
                    Metrics.MEMORY_TOTAL,
                    Metrics.VCORES_ALLOCATED,
                    Metrics.VCORES_PENDING,
                    Metrics.VCORES_TOTAL,
                    Metrics.CONTAINERS_ALLOCATED,
                    Metrics.CONTAINERS_PENDING,
                    Metrics.ACTIVE_NODES)
            .map(Metric::own)
            .toList();

    /** Everything to fetch for a policy, each series once. */
    public static List<Query> allFor(Policy policy) {
        Map<String, Query> queries = new LinkedHashMap<>();
        Consumer<Query> add = query -> queries.merge(query.metric().key(), query, Query::merge);
        policy.conditions().forEach(when -> add.accept(covering(when.metric(), when.period(), when.span())));
        Stream.of(Metrics.CONTAINERS_PENDING, Metrics.CONTAINERS_ALLOCATED)
                .forEach(name -> add.accept(covering(Metric.own(name), USUAL_PERIOD, Duration.ZERO)));
        if (policy.sizesByLoad() || !policy.allRules().isEmpty()) {
            // These show whether the other figures tell of the whole cluster, whether all of it works,
            // and how many of its nodes may hold shuffle data.
            Stream.of(
                            Metrics.ACTIVE_NODES,
                            Metrics.UNHEALTHY_NODES,
                            Metrics.LOST_NODES,
                            Metrics.MEMORY_TOTAL,
                            Metrics.APPS_RUNNING)
                    .forEach(name -> add.accept(covering(Metric.own(name), USUAL_PERIOD, Duration.ZERO)));
            add.accept(covering(
                    Metric.own(Metrics.MEMORY_ALLOCATED),
                    USUAL_PERIOD,
                    policy.shuffle() == Shuffle.LOCAL ? RecentUse.WINDOW.minusMinutes(10) : Duration.ZERO));
        }
        if (policy.pools().stream()
                .anyMatch(pool -> pool.role() == Role.CORE || (pool.role() == null && pool.name() != null))) {
            add.accept(covering(Metric.own(Metrics.HDFS_UTILIZATION), USUAL_PERIOD, Duration.ZERO));
        }
        if (policy.sizesByLoad()) {
            Duration span = policy.algorithm() == null
                    ? Duration.ZERO
                    : policy.algorithm().cooldown();
            LOAD.forEach(metric -> add.accept(covering(metric, USUAL_PERIOD, span)));
        }
        return List.copyOf(queries.values());
    }

    /** The span, counted back from the oldest point that would still be fresh. */
    private static Query covering(Metric metric, Duration period, Duration span) {
        long usual = USUAL_PERIOD.toSeconds();
        return new Query(metric, period, span.plusSeconds(2 * Math.max(period.toSeconds(), usual) + usual));
    }

    private Query merge(Query other) {
        long finest = period.equals(other.period)
                ? period.toSeconds()
                : BigInteger.valueOf(period.toSeconds())
                        .gcd(BigInteger.valueOf(other.period.toSeconds()))
                        .longValue();
        return new Query(metric, Duration.ofSeconds(finest), Collections.max(List.of(lookback, other.lookback)));
    }
}
