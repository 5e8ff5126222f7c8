package io.bellows.engine.metrics;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Point;
import io.bellows.engine.Snapshot;
import io.bellows.policy.Condition;
import io.bellows.policy.Metric;
import io.bellows.policy.Statistic;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.DoubleStream;

/** One metric's points, oldest first, as they stand at the time of the snapshot. */
public final class Series {
    private static final Duration DELIVERY = Duration.ofMinutes(5);
    private static final Duration CLOCK_SKEW = Duration.ofMinutes(2);

    /** How long a point may take to arrive before its absence is read as a zero. */
    private static final Duration LATE_POINT = Duration.ofMinutes(3);

    public record Sample(Instant time, double value, Duration period, boolean dated) {
        long seconds() {
            return period.toSeconds();
        }
    }

    /** A condition's value in each of its periods, newest first, and the span of the points behind them. */
    public record Window(List<Double> values, Instant oldest, Instant newest) {
        public boolean breaches(Condition when) {
            return values.stream().allMatch(value -> when.comparison().holds(value, when.threshold()));
        }
    }

    private final List<Sample> samples = new ArrayList<>();
    private Statistic statistic;
    private final Instant now;

    Series(Snapshot snapshot, Metric metric) {
        now = snapshot.time();
        List<Point> combined = snapshot.metrics().get(metric.key());
        // Counts that the cloud has already taken are added up; raw points are counted.
        statistic =
                combined != null && metric.statistic() == Statistic.SAMPLE_COUNT ? Statistic.SUM : metric.statistic();
        Instant horizon = now.plus(CLOCK_SKEW);
        for (Point point :
                combined != null ? combined : snapshot.metrics().getOrDefault(metric.seriesKey(), List.of())) {
            Instant time = requireNonNullElse(point.time(), now);
            if (!time.isAfter(horizon)) {
                samples.add(new Sample(time, point.value(), point.period(), point.time() != null));
            }
        }
        samples.sort((a, b) -> a.time.equals(b.time) ? Boolean.compare(b.dated, a.dated) : a.time.compareTo(b.time));
        // One point for each time, the dated one if there is a choice.
        for (int index = samples.size() - 1; index > 0; index--) {
            if (samples.get(index).time.equals(samples.get(index - 1).time)) {
                samples.remove(index);
            }
        }
    }

    /** Where a snapshot keeps the value so far of a period that is still running. It can hold a shrink, and no more. */
    public static String unfinishedKey(Metric metric) {
        return metric.key() + ":unfinished";
    }

    /** For {@code missing: zero}: adds a zero for each period of the condition's span in which nothing was published. */
    void fillGapsWithZero(Condition when) {
        if (statistic == Statistic.SAMPLE_COUNT) {
            // The added zeros must not be counted as samples.
            samples.replaceAll(sample -> new Sample(sample.time, 1, sample.period, sample.dated));
            statistic = Statistic.SUM;
        }
        long step = samples.stream()
                .mapToLong(Sample::seconds)
                .min()
                .orElse(when.period().toSeconds());
        NavigableSet<Long> taken = new TreeSet<>();
        samples.forEach(sample -> taken.add(sample.time.getEpochSecond()));
        long newest = (now.minus(LATE_POINT).getEpochSecond() / step - 1) * step;
        for (long time = newest; time >= newest - when.span().toSeconds(); time -= step) {
            if (taken.subSet(time - step, false, time + step, false).isEmpty()) {
                samples.add(new Sample(Instant.ofEpochSecond(time), 0, Duration.ofSeconds(step), true));
            }
        }
        samples.sort(Comparator.comparing(Sample::time));
    }

    public double currentOrZero() {
        return current().map(Sample::value).orElse(0.0);
    }

    public List<Sample> samples() {
        return samples;
    }

    private boolean recent(Sample sample) {
        return !sample.time().plusSeconds(2 * sample.seconds()).plus(DELIVERY).isBefore(now);
    }

    /** The newest value, unless it is stale. Enough to grow on. */
    public Optional<Sample> current() {
        return samples.isEmpty()
                ? Optional.empty()
                : Optional.of(samples.get(samples.size() - 1)).filter(this::recent);
    }

    /** The values within this long of the newest. */
    public DoubleStream lastValues(Duration span) {
        return current().stream()
                .flatMap(newest -> samples.stream()
                        .filter(sample -> sample.time().isAfter(newest.time().minus(span))))
                .mapToDouble(Sample::value);
    }

    public Optional<Sample> newestDated() {
        for (int index = samples.size() - 1; index >= 0; index--) {
            if (samples.get(index).dated()) {
                return Optional.of(samples.get(index));
            }
        }
        return Optional.empty();
    }

    /** Why the series is not good enough to shrink on, if it is not. */
    public Optional<String> doubt() {
        Optional<Sample> dated = newestDated();
        if (dated.isEmpty()) {
            return Optional.of(samples.isEmpty() ? "has no datapoint" : "has only an undated figure");
        }
        return dated.filter(sample -> !recent(sample))
                .map(sample -> "is stale: its newest datapoint is "
                        + Duration.between(sample.time(), now).toMinutes() + "m old");
    }

    /** The value that was sampled together with another series' point at this time. */
    public OptionalDouble at(Instant time) {
        OptionalDouble nearest = OptionalDouble.empty();
        long least = Long.MAX_VALUE;
        for (Sample sample : samples) {
            long seconds = Math.abs(sample.time.getEpochSecond() - time.getEpochSecond());
            if (seconds < least && seconds <= sample.seconds()) {
                least = seconds;
                nearest = OptionalDouble.of(sample.value);
            }
        }
        return nearest;
    }

    /**
     * The condition's periods, counted back from the newest point. Absent if the series is stale or a period has no
     * data.
     */
    public Optional<Window> window(Condition when) {
        return current().flatMap(newest -> window(when, newest.time()));
    }

    private Optional<Window> window(Condition when, Instant newest) {
        long finest = samples.stream().mapToLong(Sample::seconds).min().orElseThrow();
        long period = Math.max(when.period().toSeconds(), finest);
        long periods = (when.span().toSeconds() + period - 1) / period;
        // The periods end a little after the newest point, so that jitter moves no point into its neighbour's.
        Instant end = newest.plusMillis(Math.min(30_000, finest * 500));
        Instant start = end.minusSeconds(period * periods);
        // Where a finer source has just taken over, the coarser one's last point stands for the time before that.
        List<Sample> used = samples.stream()
                .filter(sample ->
                        sample.time().plusSeconds(sample.seconds() - finest).isAfter(start))
                .toList();
        Map<Long, DoubleSummaryStatistics> byPeriod = new TreeMap<>();
        for (Sample sample : used) {
            long periodsBack =
                    Math.min(periods - 1, Duration.between(sample.time(), end).toSeconds() / period);
            byPeriod.computeIfAbsent(periodsBack, unused -> new DoubleSummaryStatistics())
                    .accept(sample.value());
        }
        boolean reachesBack = used.stream()
                .anyMatch(sample -> !sample.time().minus(sample.period()).isAfter(start));
        return byPeriod.size() == periods && reachesBack
                ? Optional.of(new Window(
                        byPeriod.values().stream().map(statistic::of).toList(),
                        used.get(0).time(),
                        newest))
                : Optional.empty();
    }
}
