package io.bellows.core.internal.observing;

import io.bellows.core.Fault;
import io.bellows.engine.Decision;
import io.bellows.engine.Outcome;
import io.bellows.engine.Point;
import io.bellows.engine.Snapshot;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What was seen of a cluster, and what the engine made of it.
 *
 * @param kept the points to store for the next pass
 * @param fault why the cloud's metrics are missing, if they are
 */
public record Evaluation(
        Snapshot snapshot,
        Map<String, List<Point>> kept,
        @Nullable Fault fault,
        Outcome outcome) {
    public Decision decision() {
        return outcome.decision();
    }
}
