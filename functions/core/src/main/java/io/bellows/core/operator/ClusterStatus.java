package io.bellows.core.operator;

import io.bellows.core.cloud.Description;
import io.bellows.engine.Decision;
import io.bellows.engine.Intent;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What a cluster is doing, from the cloud's description and the stored state.
 *
 * @param mode {@code live}, {@code shadow}, {@code paused}, {@code ended}, or {@code unknown} if the cluster could not be read
 * @param nextActionAt when what holds the cluster now runs out, if that is known
 * @param problem the last pass's error, or why the cluster could not be read
 * @param outOfDate whether the state cannot be read, or passes have stopped coming. {@code problem} says which
 * @param conditions what was wrong with the cluster at the last pass
 * @param lastSeen when a pass last ran, to within a few minutes
 * @param release the version of Bellows that made that pass
 */
public record ClusterStatus(
        Description cluster,
        String mode,
        Optional<Decision> last,
        Optional<Intent> inFlight,
        Optional<Instant> nextActionAt,
        Optional<String> problem,
        boolean outOfDate,
        List<String> conditions,
        Optional<Instant> lastSeen,
        Optional<String> release) {
    public static final String ENDED = "ended";
}
