package io.bellows.gcp;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.api.services.monitoring.v3.model.ListTimeSeriesResponse;
import com.google.api.services.monitoring.v3.model.TimeSeries;
import com.google.api.services.monitoring.v3.model.TypedValue;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.MetricSource;
import io.bellows.core.json.Json;
import io.bellows.engine.Point;
import io.bellows.engine.metrics.Query;
import io.bellows.policy.Metric;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads Cloud Monitoring: Dataproc's own series, and any other metric type by its full name. */
record MonitoringMetrics(Google google) implements MetricSource {
    private static final int SAMPLE_SECONDS = 60;

    private record Sample(Instant time, String status, double value) {}

    @Override
    public List<Map<String, List<Point>>> read(List<MetricSource.Wish> requests, Instant now) {
        return requests.stream()
                .map(request -> read(request.cluster(), request.queries(), now))
                .toList();
    }

    private Map<String, List<Point>> read(Description cluster, List<Query> queries, Instant now) {
        Map<String, List<Point>> series = new TreeMap<>();
        Map<String, List<Query>> byType = new TreeMap<>();
        queries.stream()
                .filter(query -> query.metric().isOwn())
                .forEach(query -> DataprocFigures.typeOf(query.metric().name())
                        .ifPresent(type -> byType.computeIfAbsent(type, unused -> new ArrayList<>())
                                .add(query)));
        byType.forEach((type, served) -> collect(series, served, () -> own(cluster, type, served, now)));
        for (Query query : queries) {
            if (query.metric().name().contains("/")) {
                collect(series, List.of(query), () -> Map.of(query.metric().key(), custom(cluster, query, now)));
            }
        }
        return series;
    }

    /** Monitoring could not reach all of the data that was asked for. */
    private static final class Incomplete extends RuntimeException {}

    private static void collect(
            Map<String, List<Point>> series, List<Query> queries, Supplier<Map<String, List<Point>>> fetch) {
        try {
            fetch.get().forEach((key, points) -> series.compute(key, (unused, old) -> points.isEmpty() ? old : points));
        } catch (Incomplete partly) {
            queries.forEach(query -> series.put(query.metric().key(), List.of()));
        }
    }

    /** One call answers every query that a type supplies. */
    private Map<String, List<Point>> own(Description cluster, String type, List<Query> served, Instant now) {
        Map<String, List<Point>> series = new TreeMap<>();
        served.forEach(query -> series.put(query.metric().name(), new ArrayList<>()));
        Duration lookback = served.stream()
                .map(Query::lookback)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        Map<String, String> labels = Map.of("resource.labels.cluster_uuid", cluster.id());
        for (List<Sample> moment : fetch(cluster, "dataproc.googleapis.com/cluster/" + type, labels, lookback, now)) {
            Map<String, Double> byStatus = new HashMap<>();
            moment.forEach(sample -> byStatus.put(sample.status(), sample.value()));
            DataprocFigures.ofType(type, byStatus).forEach((name, value) -> {
                if (series.containsKey(name)) {
                    series.get(name).add(new Point(moment.get(0).time(), value, SAMPLE_SECONDS));
                }
            });
        }
        return series;
    }

    /** Any metric type, by its full name. Series that match the same filter are combined by the statistic. */
    private List<Point> custom(Description cluster, Query query, Instant now) {
        Metric metric = query.metric();
        Map<String, String> labels = new TreeMap<>();
        if (metric.dimensions().equals(Metric.OWN_CLUSTER)) {
            labels.putAll(
                    metric.name().startsWith("dataproc.googleapis.com/")
                            ? Map.of("resource.labels.cluster_uuid", cluster.id())
                            : Map.of("metric.labels.cluster_name", cluster.name()));
        } else {
            metric.dimensionsFor(cluster.id(), cluster.name()).forEach((key, value) -> {
                Matcher scoped =
                        Pattern.compile("(resource|metric)\\.labels\\.(.*)").matcher(key);
                labels.put(scoped.matches() ? label(scoped.group(1), scoped.group(2)) : label("metric", key), value);
            });
        }
        List<List<Sample>> moments = fetch(cluster, metric.name(), labels, query.lookback(), now);
        // The type does not say how often it is written, but its points do. A lone point covers one sample.
        List<Instant> times =
                moments.stream().map(moment -> moment.get(0).time()).toList();
        long period = IntStream.range(1, times.size())
                .mapToLong(index -> (times.get(index - 1).until(times.get(index), ChronoUnit.SECONDS) + 30) / 60 * 60)
                .min()
                .orElse(SAMPLE_SECONDS);
        return moments.stream()
                .map(moment -> new Point(
                        moment.get(0).time(),
                        metric.statistic()
                                .of(moment.stream().mapToDouble(Sample::value).summaryStatistics()),
                        (int) Math.min(86_400, Math.max(SAMPLE_SECONDS, period))))
                .toList();
    }

    private static String label(String scope, String key) {
        return scope + ".labels." + (key.matches("\\w+") ? key : Json.write(key));
    }

    /**
     * A type's samples, grouped by the minute in which they were taken, oldest first. Values are quoted, so none can
     * change the filter.
     */
    private List<List<Sample>> fetch(
            Description cluster, String type, Map<String, String> labels, Duration lookback, Instant now) {
        String filter = labels.entrySet().stream()
                .map(pair -> " AND " + pair.getKey() + " = " + Json.write(pair.getValue()))
                .collect(joining("", "metric.type = " + Json.write(type), ""));
        Map<Instant, List<Sample>> byMinute = new TreeMap<>();
        String token = null;
        do {
            String pageToken = token;
            // A custom type that nothing has written yet is "not found".
            ListTimeSeriesResponse page = Google.unless(
                            404,
                            "monitoring.timeSeries.list",
                            () -> google.monitoring()
                                    .projects()
                                    .timeSeries()
                                    .list("projects/" + cluster.ref().project())
                                    .setFilter(filter)
                                    .setIntervalStartTime(now.minus(lookback).toString())
                                    .setIntervalEndTime(now.toString())
                                    .setView("FULL")
                                    .setPageToken(pageToken)
                                    .execute())
                    .orElseGet(ListTimeSeriesResponse::new);
            if (Stream.of(page.getExecutionErrors(), page.getUnreachable())
                    .anyMatch(list -> list != null && !list.isEmpty())) {
                throw new Incomplete();
            }
            requireNonNullElse(page.getTimeSeries(), List.<TimeSeries>of()).stream()
                    .flatMap(MonitoringMetrics::samples)
                    .forEach(sample -> byMinute.computeIfAbsent(
                                    sample.time().truncatedTo(ChronoUnit.MINUTES), unused -> new ArrayList<>())
                            .add(sample));
            token = page.getNextPageToken();
        } while (token != null && !token.isEmpty());
        return List.copyOf(byMinute.values());
    }

    private static Stream<Sample> samples(TimeSeries series) {
        String status = Optional.ofNullable(series.getMetric())
                .map(metric -> metric.getLabels())
                .map(labels -> labels.get("status"))
                .orElse("")
                .toLowerCase(Locale.ROOT);
        return Stream.ofNullable(series.getPoints()).flatMap(List::stream).flatMap(point -> {
            TypedValue value = point.getValue();
            return Stream.<Number>of(
                            value.getDoubleValue(),
                            value.getInt64Value(),
                            value.getBoolValue() == null ? null : Boolean.compare(value.getBoolValue(), false))
                    .filter(number -> number != null && Double.isFinite(number.doubleValue()))
                    .limit(1)
                    .map(number ->
                            new Sample(Instant.parse(point.getInterval().getEndTime()), status, number.doubleValue()));
        });
    }
}
