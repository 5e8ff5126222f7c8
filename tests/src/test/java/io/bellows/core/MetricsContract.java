package io.bellows.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.MetricSource;
import io.bellows.engine.Point;
import io.bellows.engine.metrics.Query;
import io.bellows.policy.Metric;
import io.bellows.policy.Metrics;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

interface MetricsContract {
    MetricSource metrics();

    Clusters clusters();

    Instant now();

    /** Five nodes that have been full for ten minutes, with ten containers waiting. */
    ClusterRef fullCluster();

    @Test
    default void givesDatedPointsUnderEmrsNamesAndUnitsAndNothingForAMissingSeries() {
        Map<String, Double> expected = Map.ofEntries(
                Map.entry(Metrics.MEMORY_ALLOCATED, 5 * 24_576.0),
                Map.entry(Metrics.MEMORY_AVAILABLE_PERCENTAGE, 0.0),
                Map.entry(Metrics.PENDING_RATIO, 0.25),
                Map.entry(Metrics.HDFS_UTILIZATION, 10.0));
        List<Query> queries = Stream.concat(expected.keySet().stream(), Stream.of("NoSuchMetric"))
                .map(name -> new Query(Metric.own(name), Duration.ofMinutes(5), Duration.ofMinutes(15)))
                .toList();
        Description cluster = clusters().describe(fullCluster()).orElseThrow();
        Map<String, List<Point>> series = metrics()
                .read(List.of(new MetricSource.Wish(cluster, queries)), now())
                .get(0);
        assertThat(series).containsOnlyKeys(expected.keySet());
        series.forEach((name, points) -> assertThat(points)
                .as(name)
                .hasSizeGreaterThan(1)
                .allMatch(point ->
                        point.value() == expected.get(name) && point.time().isBefore(now())));
    }
}
