package io.bellows.core.ticks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bellows.core.state.State;
import java.time.Instant;
import java.util.UUID;

/**
 * How often a cluster is read although nothing seems to have changed.
 *
 * @param fleet how many clusters share the account's quota
 */
record ReadSchedule(int fleet) {
    private static final long SHORTEST_SECONDS = 300;
    private static final long LONGEST_SECONDS = 3600;

    /** One quiet cluster is read every this many seconds: an eighth of EMR's default describe quota. */
    private static final long SECONDS_PER_CLUSTER = 8;

    /**
     * A cluster that is resizing, or held for a reason that a person may soon remove, is read this many times as often.
     */
    private static final long CLOSER_WATCH = 12;

    /** Each cluster has its own phase, so that those found together are not all due together. */
    Instant nextRead(State.Seen seen, boolean watched) {
        long quiet = Math.max(SHORTEST_SECONDS, Math.min(LONGEST_SECONDS, fleet * SECONDS_PER_CLUSTER));
        long interval = watched ? quiet / CLOSER_WATCH : quiet;
        long phase =
                UUID.nameUUIDFromBytes(seen.description().id().getBytes(UTF_8)).hashCode();
        return seen.at().plusSeconds(interval - Math.floorMod(seen.at().getEpochSecond() + phase, interval));
    }
}
