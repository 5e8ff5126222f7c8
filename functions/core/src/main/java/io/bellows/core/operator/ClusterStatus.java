package io.bellows.core.operator;

import io.bellows.core.cloud.Description;
import io.bellows.core.state.History;
import io.bellows.core.state.State;
import io.bellows.engine.Decision;
import io.bellows.engine.Intent;
import io.bellows.engine.Pool;
import io.bellows.engine.Trouble;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What a cluster is doing, from the cloud's description and the stored state.
 *
 * @param mode {@code live}, {@code shadow}, {@code paused}, {@code ended}, or {@code unknown} if the cluster could not be read
 * @param nextActionAt when what holds the cluster now runs out, if that is known
 * @param outOfDate why the status is not that of the present: the cluster cannot be read, or passes have stopped coming
 */
public record ClusterStatus(
        Description cluster, String mode, State state, Optional<Instant> nextActionAt, Optional<String> outOfDate) {
    public static final String ENDED = "ended";
    static final String UNKNOWN = "unknown";

    public Optional<Decision> last() {
        return Optional.ofNullable(state.last()).map(History.Entry::decision);
    }

    /** A resize that has finished is in the state until the next pass has seen that. */
    public Optional<Intent> inFlight() {
        return state.memory()
                .inFlight()
                .filter(resize -> cluster.pools().stream().anyMatch(pool -> underWay(resize, pool)));
    }

    private static boolean underWay(Intent resize, Pool pool) {
        Integer target = resize.targets().get(pool.id());
        return target != null && (target != pool.requested() || pool.booting() || pool.draining());
    }

    public Optional<String> problem() {
        return outOfDate.or(() ->
                Optional.ofNullable(mode.equals(ENDED) ? null : state.last()).map(History.Entry::error));
    }

    /** What was wrong with the cluster at the last pass. */
    public List<String> conditions() {
        return mode.equals(UNKNOWN)
                ? List.of(Trouble.FAILING.code())
                : mode.equals(ENDED) ? List.of() : state.watch().conditions();
    }
}
