package io.bellows.gcp;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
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
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads Cloud Monitoring: Dataproc's own series, and any other metric type by its full name. */
public record MonitoringMetrics(Google google) implements MetricSource {
    public static final String PREFIX = "dataproc.googleapis.com/cluster/";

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
        byType.forEach((type, served) -> own(cluster, type, served, now, series));
        for (Query query : queries) {
            if (query.metric().name().contains("/")) {
                custom(cluster, query, now, series);
            }
        }
        return series;
    }

    /** One call answers every query that a type supplies. */
    private void own(
            Description cluster, String type, List<Query> served, Instant now, Map<String, List<Point>> series) {
        List<String> names = served.stream().map(query -> query.metric().name()).toList();
        Map<String, String> labels = Map.of("resource.labels.cluster_uuid", cluster.id());
        for (List<Sample> moment : fetch(cluster, PREFIX + type, labels, served, now, series)) {
            Map<String, Double> byStatus = new HashMap<>();
            moment.forEach(sample -> byStatus.put(sample.status(), sample.value()));
            DataprocFigures.ofType(type, byStatus).forEach((name, value) -> {
                if (names.contains(name)) {
                    add(series, name, new Point(moment.get(0).time(), value, SAMPLE_SECONDS));
                }
            });
        }
    }

    private static void add(Map<String, List<Point>> series, String key, Point point) {
        series.computeIfAbsent(key, unused -> new ArrayList<>()).add(point);
    }

    /** Any metric type, by its full name. Series that match the same filter are combined by the statistic. */
    private void custom(Description cluster, Query query, Instant now, Map<String, List<Point>> series) {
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
        List<List<Sample>> moments = fetch(cluster, metric.name(), labels, List.of(query), now, series);
        // The type does not say how often it is written, but its points do. A lone point covers one sample.
        List<Instant> times =
                moments.stream().map(moment -> moment.get(0).time()).toList();
        long period = IntStream.range(1, times.size())
                .mapToLong(index -> (times.get(index - 1).until(times.get(index), ChronoUnit.SECONDS) + 30) / 60 * 60)
                .min()
                .orElse(SAMPLE_SECONDS);
        int seconds = (int) Math.min(86_400, Math.max(SAMPLE_SECONDS, period));
        for (List<Sample> moment : moments) {
            double value = metric.statistic()
                    .of(moment.stream().mapToDouble(Sample::value).summaryStatistics());
            add(series, metric.key(), new Point(moment.get(0).time(), value, seconds));
        }
    }

    private static String label(String scope, String key) {
        return scope + ".labels." + (key.matches("\\w+") ? key : Json.write(key));
    }

    /** A type's samples by their minutes, oldest first. If the answer is incomplete there are none, and each query gets an empty series. */
    private List<List<Sample>> fetch(
            Description cluster,
            String type,
            Map<String, String> labels,
            List<Query> served,
            Instant now,
            Map<String, List<Point>> series) {
        Duration lookback = Collections.max(served.stream().map(Query::lookback).toList());
        Optional<List<JsonNode>> whole =
                listUnless(Google.NOT_FOUND, cluster.ref().project(), type, labels, now.minus(lookback), now, "FULL");
        if (whole.isEmpty()) {
            served.forEach(query -> series.put(query.metric().key(), List.of()));
        }
        Map<Instant, List<Sample>> byMinute = whole.orElse(List.of()).stream()
                .flatMap(MonitoringMetrics::samples)
                .collect(Collectors.groupingBy(
                        sample -> sample.time().truncatedTo(ChronoUnit.MINUTES), TreeMap::new, Collectors.toList()));
        // Without one of its samples, a minute would read as less than it was.
        return byMinute.values().stream()
                .filter(minute -> minute.stream().allMatch(sample -> Double.isFinite(sample.value())))
                .toList();
    }

    /** The series of a type that have these labels. Nothing if Monitoring could not reach them all. Values are quoted, so none can change the filter. */
    public Optional<List<JsonNode>> list(
            String project, String type, Map<String, String> labels, Instant from, Instant to, String view) {
        return listUnless(Google.NO_STATUS, project, type, labels, from, to, view);
    }

    /** A custom type that nobody has written yet is not found. */
    private Optional<List<JsonNode>> listUnless(
            int status,
            String project,
            String type,
            Map<String, String> labels,
            Instant from,
            Instant to,
            String view) {
        String filter = labels.entrySet().stream()
                .map(pair -> " AND " + pair.getKey() + " = " + Json.write(pair.getValue()))
                .collect(joining("", "metric.type = " + Json.write(type), ""));
        Map<String, String> query = Map.of(
                "filter",
                filter,
                "interval.startTime",
                from.toString(),
                "interval.endTime",
                to.toString(),
                "view",
                view);
        List<JsonNode> pages = google.pagesUnless(
                status, "monitoring.timeSeries.list", "monitoring", "/v3/projects/" + project + "/timeSeries", query);
        return pages.stream()
                        .allMatch(page -> page.path("executionErrors").isEmpty()
                                && page.path("unreachable").isEmpty())
                ? Optional.of(pages.stream()
                        .flatMap(page -> page.path("timeSeries").valueStream())
                        .toList())
                : Optional.empty();
    }

    /** A value is a double, a whole number in quotes, or a truth. Any other kind is not a number. */
    private static Stream<Sample> samples(JsonNode series) {
        String status = series.at("/metric/labels/status").asText().toLowerCase(Locale.ROOT);
        return series.path("points")
                .valueStream()
                .map(point -> new Sample(
                        Instant.parse(point.at("/interval/endTime").asText()),
                        status,
                        Stream.of("doubleValue", "int64Value", "boolValue")
                                .mapToDouble(
                                        kind -> point.path("value").path(kind).asDouble(Double.NaN))
                                .filter(Double::isFinite)
                                .findFirst()
                                .orElse(Double.NaN)));
    }
}
