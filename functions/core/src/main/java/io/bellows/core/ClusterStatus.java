package io.bellows.core;

import io.bellows.engine.Decision;
import io.bellows.engine.InFlight;
import java.time.Instant;
import java.util.Optional;

/**
 * What a cluster is doing, from the cloud's description and the stored state.
 *
 * @param mode {@code live}, {@code shadow}, {@code paused}, or {@code unknown} if the cluster could not be read
 * @param nextActionAt when what holds the cluster now runs out, if that is known
 * @param problem the last pass's error, or why the cluster could not be read
 * @param outOfDate whether the state cannot be read, or passes have stopped coming. {@code problem} says which
 */
public record ClusterStatus(
        Description cluster,
        String mode,
        Optional<Decision> last,
        Optional<InFlight> inFlight,
        Optional<Instant> nextActionAt,
        Optional<String> problem,
        boolean outOfDate) {
    public ClusterStatus(
            Description cluster,
            String mode,
            Optional<Decision> last,
            Optional<InFlight> inFlight,
            Optional<Instant> nextActionAt,
            Optional<String> problem) {
        this(cluster, mode, last, inFlight, nextActionAt, problem, false);
    }
}
