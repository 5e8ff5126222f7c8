package io.bellows.core.ticks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bellows.core.state.State;
import io.bellows.engine.Pool;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/**
 * How often a cluster is read although nothing seems to have changed.
 *
 * @param fleet how many clusters share the account's quota
 */
record ReadSchedule(int fleet) {
    private static final long SHORTEST_SECONDS = 300;

    /** A cluster that Bellows does not scale is read at least this often, so that a new tag is found. */
    private static final long LONGEST_UNSCALED_SECONDS = 3600;

    /** One quiet cluster is read every this many seconds: an eighth of EMR's default describe quota. */
    private static final long SECONDS_PER_CLUSTER = 8;

    /** A cluster that is resizing, or held for a reason that a person may soon remove, is read this many times as often, and at least every five minutes, or ten if it has fleets. */
    private static final long CLOSER_WATCH = 12;

    /** Each cluster has its own phase, so that those found together are not all due together. */
    Instant nextRead(State.Seen seen, boolean watched) {
        List<Pool> pools = seen.description().pools();
        // EMR allows half as many listings of instance fleets as of groups.
        long dearness = pools.stream().anyMatch(Pool::inFleet) ? 2 : 1;
        long share = dearness * fleet * SECONDS_PER_CLUSTER;
        long quiet = Math.max(SHORTEST_SECONDS, pools.isEmpty() ? Math.min(LONGEST_UNSCALED_SECONDS, share) : share);
        long interval = watched ? Math.min(dearness * SHORTEST_SECONDS, quiet / CLOSER_WATCH) : quiet;
        long phase =
                UUID.nameUUIDFromBytes(seen.description().id().getBytes(UTF_8)).hashCode();
        return seen.at().plusSeconds(interval - Math.floorMod(seen.at().getEpochSecond() + phase, interval));
    }
}
