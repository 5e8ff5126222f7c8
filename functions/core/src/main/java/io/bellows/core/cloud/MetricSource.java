package io.bellows.core.cloud;

import io.bellows.core.Fault;
import io.bellows.engine.Point;
import io.bellows.engine.metrics.Query;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** A cloud's monitoring service. */
public interface MetricSource {
    /** The series wanted of one cluster. */
    record Wish(Description cluster, List<Query> queries) {}

    /**
     * For each wish in turn, its dated points by snapshot key. Only periods that have ended are given. A series without data is left out, and one of
     * which the cloud gave only a part is an empty list. Throws {@link Fault}.
     */
    List<Map<String, List<Point>>> read(List<Wish> wishes, Instant now);
}
