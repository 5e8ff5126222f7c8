package io.bellows.aws;

import io.bellows.core.Fault;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.MetricSource;
import io.bellows.engine.Point;
import io.bellows.engine.metrics.Query;
import io.bellows.engine.metrics.Series;
import io.bellows.policy.Metric;
import io.bellows.policy.Metrics;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import software.amazon.awssdk.services.cloudwatch.model.Dimension;
import software.amazon.awssdk.services.cloudwatch.model.GetMetricDataRequest;
import software.amazon.awssdk.services.cloudwatch.model.MetricDataQuery;
import software.amazon.awssdk.services.cloudwatch.model.MetricDataResult;
import software.amazon.awssdk.services.cloudwatch.model.ScanBy;
import software.amazon.awssdk.services.cloudwatch.model.StatusCode;

/** Reads the series of many clusters in one {@code GetMetricData} call. */
public record CloudWatchMetrics(Aws aws) implements MetricSource {
    private static final String ACTION = "cloudwatch:GetMetricData";
    private static final int MOST_QUERIES = 500;
    private static final int EMR_PERIOD_SECONDS = 300;
    private static final long DAY_SECONDS = 86_400;

    private record Wanted(Description cluster, Query query, Map<String, List<Point>> answers) {
        boolean standard() {
            return query.metric().isStandard();
        }

        int periodSeconds() {
            return standard()
                    ? EMR_PERIOD_SECONDS
                    : (int) (query.period().plusSeconds(59).toMinutes() * 60);
        }
    }

    @Override
    public List<Map<String, List<Point>>> read(List<MetricSource.Wish> requests, Instant now) {
        List<Map<String, List<Point>>> answers = new ArrayList<>();
        List<Wanted> wanted = new ArrayList<>();
        for (MetricSource.Wish request : requests) {
            Map<String, List<Point>> series = new TreeMap<>();
            answers.add(series);
            // Each query is billed, so those that CloudWatch cannot answer are not asked.
            request.queries().stream()
                    .filter(query -> !query.metric().isOwn()
                            || !Metrics.BEYOND_CLOUDWATCH.contains(
                                    query.metric().name()))
                    .forEach(query -> wanted.add(new Wanted(request.cluster(), query, series)));
        }
        Aws.inBatches(wanted, MOST_QUERIES).forEach(batch -> fetch(batch, now));
        return answers;
    }

    /** Periods are counted from the start time. On a fixed grid, a datapoint keeps its timestamp from pass to pass. */
    private static Instant start(List<Wanted> wanted, Instant now) {
        long grid = wanted.stream()
                .mapToLong(Wanted::periodSeconds)
                .reduce(1, (left, right) -> Math.min(DAY_SECONDS, leastCommonMultiple(left, right)));
        Duration lookback = wanted.stream()
                .map(one -> one.query().lookback())
                .max(Comparator.naturalOrder())
                .orElseThrow();
        return Instant.ofEpochSecond(now.minus(lookback).getEpochSecond() / grid * grid);
    }

    private static long leastCommonMultiple(long left, long right) {
        return left
                * right
                / BigInteger.valueOf(left).gcd(BigInteger.valueOf(right)).longValue();
    }

    private void fetch(List<Wanted> wanted, Instant now) {
        GetMetricDataRequest request = GetMetricDataRequest.builder()
                .startTime(start(wanted, now))
                .endTime(now.plusSeconds(1))
                .scanBy(ScanBy.TIMESTAMP_ASCENDING)
                .metricDataQueries(IntStream.range(0, wanted.size())
                        .mapToObj(index -> query("m" + index, wanted.get(index)))
                        .toList())
                .build();
        // A series that goes on in the next page is marked partial until then, so only its last status counts.
        Map<Integer, StatusCode> statuses = new HashMap<>();
        for (MetricDataResult result : Aws.some(
                ACTION,
                () -> aws.cloudWatch.getValue().getMetricDataPaginator(request).metricDataResults())) {
            if (result.statusCode() == StatusCode.FORBIDDEN || result.statusCode() == StatusCode.INTERNAL_ERROR) {
                throw Fault.ofStatus(
                        result.statusCode() == StatusCode.FORBIDDEN ? 403 : 500,
                        ACTION,
                        result.statusCodeAsString() + " for " + result.label());
            }
            int index = Integer.parseInt(result.id().substring(1));
            statuses.put(index, result.statusCode());
            collect(wanted.get(index), result, now);
        }
        statuses.forEach((index, status) -> {
            if (status == StatusCode.PARTIAL_DATA) {
                Wanted partial = wanted.get(index);
                partial.answers().put(partial.query().metric().key(), List.of());
            }
        });
    }

    private static void collect(Wanted wanted, MetricDataResult result, Instant now) {
        int period = wanted.periodSeconds();
        for (int index = 0; index < result.timestamps().size(); index++) {
            Instant time = result.timestamps().get(index);
            // A period that is still running could pass for a calm one. EMR's own series have one sample a period.
            boolean unfinished = !wanted.standard() && time.plusSeconds(period).isAfter(now);
            Metric metric = wanted.query().metric();
            if (!time.isBefore(now.minus(wanted.query().lookback()).minusSeconds(period))) {
                wanted.answers()
                        .computeIfAbsent(
                                unfinished ? Series.unfinishedKey(metric) : metric.key(), unused -> new ArrayList<>())
                        .add(new Point(time, result.values().get(index), period == EMR_PERIOD_SECONDS ? null : period));
            }
        }
    }

    /** Sends no unit: a wrong one yields no data, silently. */
    private static MetricDataQuery query(String id, Wanted wanted) {
        Metric metric = wanted.query().metric();
        List<Dimension> dimensions =
                metric.dimensionsFor(wanted.cluster().id(), wanted.cluster().name()).entrySet().stream()
                        .map(pair -> Dimension.builder()
                                .name(pair.getKey())
                                .value(pair.getValue())
                                .build())
                        .toList();
        String statistic = switch (metric.statistic()) {
            case AVERAGE -> "Average";
            case SUM -> "Sum";
            case MINIMUM -> "Minimum";
            case MAXIMUM -> "Maximum";
            case SAMPLE_COUNT -> "SampleCount";
        };
        return MetricDataQuery.builder()
                .id(id)
                .metricStat(stat -> stat.period(wanted.periodSeconds())
                        .stat(statistic)
                        .metric(named -> named.namespace(metric.namespace())
                                .metricName(metric.name())
                                .dimensions(dimensions)))
                .build();
    }
}
