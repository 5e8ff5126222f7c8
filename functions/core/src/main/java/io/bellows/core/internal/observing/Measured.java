package io.bellows.core.internal.observing;

import io.bellows.core.Fault;
import io.bellows.core.MetricSource;
import io.bellows.engine.Point;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the monitoring service gave for a wish, or why it gave nothing. */
public record Measured(
        MetricSource.Wish wish,
        Map<String, List<Point>> series,
        @Nullable Fault fault) {
    /** A failed read is missing data, not the end of the pass: bounds and schedules hold without metrics. */
    public static List<Measured> of(MetricSource source, List<MetricSource.Wish> wishes, Instant now) {
        try {
            List<Map<String, List<Point>>> answers = source.read(wishes, now);
            return IntStream.range(0, wishes.size())
                    .mapToObj(index -> new Measured(wishes.get(index), answers.get(index), null))
                    .toList();
        } catch (Fault fault) {
            // One policy's bad query has the whole call refused, and must not blind the other clusters in it.
            boolean oneByOne = fault.kind() == Fault.Cause.REJECTED && wishes.size() > 1;
            return wishes.stream()
                    .map(wish -> oneByOne ? of(source, List.of(wish), now).get(0) : new Measured(wish, Map.of(), fault))
                    .toList();
        }
    }
}
