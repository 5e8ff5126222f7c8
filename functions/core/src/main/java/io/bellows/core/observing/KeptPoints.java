package io.bellows.core.observing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.bellows.core.state.State;
import io.bellows.engine.Point;
import io.bellows.engine.metrics.Query;
import io.bellows.policy.Metric;
import io.bellows.policy.Policy;
import io.bellows.policy.Statistic;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The points that no monitoring service holds, because they were published to Bellows or read from YARN. */
final class KeptPoints {
    private static final int MOST_KEPT = 3000;

    /** A cluster's own services are read once a minute. A reading that comes sooner than this repeats the last. */
    private static final int READING_PERIOD_SECONDS = 60;

    private static final Duration REPEAT = Duration.ofSeconds(45);

    private final Policy policy;
    private final List<Query> queries;
    private final Instant now;
    private final Map<String, List<Point>> series = new TreeMap<>();

    /** Takes up what was kept, and drops what no query reaches back to. */
    KeptPoints(Policy policy, List<Query> queries, Map<String, List<Point>> kept, Instant now) {
        this.policy = policy;
        this.queries = queries;
        this.now = now;
        kept.forEach((key, points) -> keep(key, points.stream()));
    }

    /** A point that was sent to Bellows. A duplicate or a late one does no harm. */
    void add(String key, Point point) {
        keep(key, Stream.concat(series.getOrDefault(key, List.of()).stream(), Stream.of(point)));
    }

    /** A figure that was read just now. A repeated look updates the last point, and does not count as another. */
    void addReading(String key, double value, @Nullable Instant savedAt) {
        List<Point> before = withUnsavedRepeats(series.getOrDefault(key, List.of()), value, savedAt);
        Instant time = before.stream()
                .map(KeptPoints::timeOf)
                .filter(now.minus(REPEAT)::isBefore)
                .findFirst()
                .orElse(now);
        keep(key, Stream.concat(Stream.of(new Point(time, value, READING_PERIOD_SECONDS)), before.stream()));
    }

    /** A tick that reads what the last one read saves nothing, so a reading that still has not changed stands for the minutes since. */
    private List<Point> withUnsavedRepeats(List<Point> points, double value, @Nullable Instant savedAt) {
        Point last = points.isEmpty() ? null : points.get(points.size() - 1);
        if (last == null
                || savedAt == null
                || last.value() != value
                || timeOf(last).plus(REPEAT).isBefore(savedAt)
                || now.isAfter(savedAt.plus(State.SIGN_OF_LIFE).plus(REPEAT))) {
            return points;
        }
        Stream<Point> repeats = Stream.iterate(
                        timeOf(last), now.minus(REPEAT)::isAfter, time -> time.plusSeconds(READING_PERIOD_SECONDS))
                .map(time -> new Point(time, value, READING_PERIOD_SECONDS));
        return Stream.concat(points.stream(), repeats).toList();
    }

    /** Of two points with the same time, the first stays. */
    private void keep(String key, Stream<Point> points) {
        lookback(key).ifPresent(lookback -> {
            NavigableMap<Instant, Point> byTime = new TreeMap<>();
            points.forEach(point -> byTime.putIfAbsent(timeOf(point), point));
            List<Point> recent = List.copyOf(byTime.tailMap(now.minus(lookback)).values());
            series.put(key, recent.size() > room() ? shortened(key, recent, lookback) : recent);
        });
    }

    private Optional<Duration> lookback(String key) {
        return queries.stream()
                .filter(query -> query.metric().seriesKey().equals(key))
                .map(Query::lookback)
                .max(Comparator.naturalOrder());
    }

    /** The most points of one series. Only those that a condition reads grow long. */
    private int room() {
        return MOST_KEPT / Math.max(1, policy.conditions().size());
    }

    /** Merges neighbours by the statistic that reads them, so that the whole window is kept in coarser form. */
    private List<Point> shortened(String key, List<Point> points, Duration lookback) {
        List<Point> fewer = mergingStatistic(key)
                .map(statistic -> merged(points, statistic, 1 + 2 * lookback.toSeconds() / room()))
                .orElse(points);
        return fewer.subList(Math.max(0, fewer.size() - room()), fewer.size());
    }

    private Optional<Statistic> mergingStatistic(String key) {
        List<Statistic> readers = queries.stream()
                .map(Query::metric)
                .filter(metric -> metric.seriesKey().equals(key))
                .map(Metric::statistic)
                .toList();
        return Optional.of(readers.get(0)).filter(only -> readers.size() == 1 && only != Statistic.SAMPLE_COUNT);
    }

    private static List<Point> merged(List<Point> points, Statistic statistic, long cellSeconds) {
        NavigableMap<Long, List<Point>> cells = points.stream()
                .collect(Collectors.groupingBy(
                        point -> timeOf(point).getEpochSecond() / cellSeconds, TreeMap::new, Collectors.toList()));
        // The newest cell is still filling, so its points stay as they are.
        List<Point> filling = requireNonNull(cells.pollLastEntry()).getValue();
        Stream<Point> closed = cells.values().stream().map(cell -> {
            Point last = cell.get(cell.size() - 1);
            double value = statistic.of(cell.stream().mapToDouble(Point::value).summaryStatistics());
            return new Point(last.time(), value, (int)
                    Math.min(86_400, Math.max(cellSeconds, last.period().toSeconds())));
        });
        return Stream.concat(closed, filling.stream()).toList();
    }

    /** Says so if a series that cannot be merged has lost the start of its window. */
    Optional<String> doubt() {
        return series.entrySet().stream()
                .filter(one -> one.getValue().size() >= room()
                        && mergingStatistic(one.getKey()).isEmpty())
                .map(one -> one.getKey() + " has more points than the " + room()
                        + " that can be kept; publish it less often")
                .findFirst();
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
        // An empty series stands for an incomplete answer, and must stay empty to say so.
        if (figure != null
                && !List.of().equals(metrics.get(key))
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
