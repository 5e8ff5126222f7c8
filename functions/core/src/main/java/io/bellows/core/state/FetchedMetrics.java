package io.bellows.core.state;

import static java.util.Objects.requireNonNull;

import io.bellows.engine.Point;
import io.bellows.engine.metrics.Query;
import io.bellows.policy.Metric;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's own five-minute series, as they were last read. CloudWatch bills each series that is asked for, so a tick
 * asks again only once a new point can exist.
 *
 * @param queries stands for the queries that these answer
 * @param quietUntil the earliest time at which the next point is expected
 */
public record FetchedMetrics(int queries, Map<String, List<Point>> series, Instant askedAt, Instant quietUntil) {
    private static final Duration INTERVAL = Duration.ofMinutes(5);

    /** Points and ticks both come a little early or late. */
    private static final Duration JITTER = Duration.ofSeconds(20);

    public FetchedMetrics {
        requireNonNull(askedAt);
        requireNonNull(quietUntil);
    }

    public boolean stillAnswers(List<Query> wanted, Instant now) {
        return now.isBefore(quietUntil) && queries == digest(wanted);
    }

    /**
     * A point that is new has arrived since the last time of asking, so the next will come five minutes after that at
     * the earliest. An answer that is incomplete, or whose series end at different times, is no reason to stop asking.
     */
    public static FetchedMetrics after(
            @Nullable FetchedMetrics before, List<Query> wanted, Map<String, List<Point>> answer, Instant now) {
        Map<String, List<Point>> series = new TreeMap<>(answer);
        series.keySet()
                .retainAll(wanted.stream()
                        .map(Query::metric)
                        .filter(Metric::isStandard)
                        .map(Metric::key)
                        .toList());
        Set<Instant> ends = ends(series);
        Instant quietUntil = now;
        if (before != null && ends.size() == 1 && !ends.contains(Instant.EPOCH)) {
            // A tick that asked in vain saved nothing, and one has asked each minute since the quiet ended.
            Instant lastTick = now.minusSeconds(60);
            Instant lastAsked = before.quietUntil.isBefore(lastTick)
                            && before.askedAt.isBefore(lastTick)
                            && now.isBefore(
                                    before.askedAt.plus(State.SIGN_OF_LIFE).plus(JITTER))
                    ? lastTick
                    : before.askedAt;
            quietUntil = ends.equals(ends(before.series))
                    ? before.quietUntil
                    : lastAsked.plus(INTERVAL).minus(JITTER);
        }
        return new FetchedMetrics(digest(wanted), series, now, quietUntil);
    }

    /** It changes when a new point has come. */
    List<?> gist() {
        return List.of(queries, ends(series));
    }

    private static Set<Instant> ends(Map<String, List<Point>> series) {
        return series.values().stream()
                .map(points -> points.stream()
                        .map(Point::time)
                        .filter(Objects::nonNull)
                        .max(Comparator.naturalOrder())
                        .orElse(Instant.EPOCH))
                .collect(Collectors.toSet());
    }

    private static int digest(List<Query> wanted) {
        return wanted.stream()
                .map(query -> query.metric().key() + query.lookback())
                .toList()
                .hashCode();
    }
}
