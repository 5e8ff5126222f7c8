package io.bellows.core.observing;

import io.bellows.core.Fault;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.MetricSource;
import io.bellows.core.state.FetchedMetrics;
import io.bellows.engine.Point;
import io.bellows.engine.metrics.Query;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the monitoring service gave for a wish, or why it gave nothing.
 *
 * @param fetched what the next tick may use again
 */
public record Measured(
        MetricSource.Wish wish,
        Map<String, List<Point>> series,
        @Nullable Fault fault,
        @Nullable FetchedMetrics fetched) {
    /** A wish, what was last fetched for its cluster, and whether that may stand in for the series that cannot be newer. */
    public record Order(MetricSource.Wish wish, @Nullable FetchedMetrics fetched, boolean mayReuse) {
        private Optional<FetchedMetrics> reused(Instant now) {
            return Optional.ofNullable(fetched).filter(known -> mayReuse && known.stillAnswers(wish.queries(), now));
        }

        private MetricSource.Wish remainder(Instant now) {
            List<Query> others = wish.queries().stream()
                    .filter(query -> !query.metric().isStandard())
                    .toList();
            return reused(now).isEmpty() ? wish : new MetricSource.Wish(wish.cluster(), others);
        }

        private Measured answered(Map<String, List<Point>> answer, boolean keeps, Instant now) {
            if (reused(now).isEmpty()) {
                return new Measured(
                        wish, answer, null, keeps ? FetchedMetrics.after(fetched, wish.queries(), answer, now) : null);
            }
            Map<String, List<Point>> all = new TreeMap<>(reused(now).get().series());
            all.putAll(answer);
            return new Measured(wish, all, null, fetched);
        }
    }

    /** A failed read is missing data, not the end of the pass: bounds and schedules hold without metrics. */
    public static List<Measured> of(MetricSource metrics, boolean rationed, List<Order> orders, Instant now) {
        try {
            List<Map<String, List<Point>>> answers = metrics.read(
                    orders.stream().map(order -> order.remainder(now)).toList(), now);
            return IntStream.range(0, orders.size())
                    .mapToObj(index -> orders.get(index).answered(answers.get(index), rationed, now))
                    .toList();
        } catch (Fault fault) {
            // One policy's bad query has the whole call refused, and must not blind the other clusters in it.
            boolean oneByOne = fault.kind() == Fault.Cause.REJECTED && orders.size() > 1;
            return orders.stream()
                    .map(order -> oneByOne
                            ? of(metrics, rationed, List.of(order), now).get(0)
                            : new Measured(order.wish(), Map.of(), fault, null))
                    .toList();
        }
    }

    /** The same figures, for a fuller description of the cluster. */
    public Measured of(Description cluster) {
        return new Measured(new MetricSource.Wish(cluster, wish.queries()), series, fault, fetched);
    }
}
