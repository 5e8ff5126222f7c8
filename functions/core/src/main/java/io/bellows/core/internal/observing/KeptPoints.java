package io.bellows.core.internal.observing;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Point;
import io.bellows.engine.Query;
import io.bellows.policy.Metric;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The points that no monitoring service holds, because they were published to Bellows or read from YARN. */
final class KeptPoints {
    private static final int MOST_KEPT = 3000;

    private final List<Query> queries;
    private final Instant now;
    private final Map<String, List<Point>> series = new TreeMap<>();

    /** Adds what has arrived to what was kept, and drops what no query reaches back to. */
    KeptPoints(List<Query> queries, Map<String, List<Point>> kept, Map<String, Point> arrived, Instant now) {
        this.queries = queries;
        this.now = now;
        for (Query query : queries) {
            String key = query.metric().seriesKey();
            if (kept.containsKey(key) || arrived.containsKey(key)) {
                series.put(key, accumulate(key, kept.getOrDefault(key, List.of()), arrived.get(key)));
            }
        }
    }

    /** Points by time, so that a duplicate or a late one does no harm. */
    private List<Point> accumulate(String key, List<Point> before, @Nullable Point arrived) {
        Duration lookback = queries.stream()
                .filter(query -> query.metric().seriesKey().equals(key))
                .map(Query::lookback)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        NavigableMap<Instant, Point> byTime = new TreeMap<>();
        Stream.concat(before.stream(), Stream.ofNullable(arrived))
                .forEach(point -> byTime.putIfAbsent(timeOf(point), point));
        Collection<Point> recent = byTime.tailMap(now.minus(lookback)).values();
        return recent.stream()
                .skip(Math.max(0, recent.size() - MOST_KEPT / queries.size()))
                .toList();
    }

    /** The series to store for the next pass. */
    Map<String, List<Point>> kept(Predicate<String> worthKeeping) {
        Map<String, List<Point>> kept = new TreeMap<>(series);
        kept.entrySet().removeIf(one -> one.getValue().isEmpty() || !worthKeeping.test(one.getKey()));
        return kept;
    }

    /** The cloud's dated series and its undated figures, with these points in their place where they are the better. */
    Map<String, List<Point>> mergedWith(Map<String, List<Point>> measured, Map<String, Double> figures) {
        Map<String, List<Point>> metrics = new TreeMap<>(measured);
        for (Query query : queries) {
            Metric metric = query.metric();
            merge(metrics, metric, metric.isOwn() ? figures.get(metric.name()) : null);
        }
        return metrics;
    }

    /**
     * Our own points win while they keep coming. The cloud's fill the time before them, and take over when they stop.
     */
    private void merge(Map<String, List<Point>> metrics, Metric metric, @Nullable Double figure) {
        String key = metric.seriesKey();
        List<Point> own = series.getOrDefault(key, List.of());
        List<Point> cloud = metrics.getOrDefault(key, List.of());
        if (!own.isEmpty()) {
            Point newest = own.get(own.size() - 1);
            boolean coming = timeOf(newest).plus(newest.period()).isAfter(now);
            if (coming || (figure == null && cloud.isEmpty() && !metrics.containsKey(metric.key()))) {
                Stream<Point> earlier = cloud.stream()
                        .filter(point -> point.time() != null && point.time().isBefore(timeOf(own.get(0))));
                metrics.remove(metric.key());
                metrics.put(key, Stream.concat(earlier, own.stream()).toList());
                return;
            }
        }
        if (figure != null
                && !metric.statistic().accumulates()
                && cloud.stream().allMatch(point -> point.time() != null)) {
            metrics.put(
                    key,
                    Stream.concat(cloud.stream(), Stream.of(Point.undated(figure)))
                            .toList());
        }
    }

    private static Instant timeOf(Point point) {
        return requireNonNullElse(point.time(), Instant.EPOCH);
    }
}
