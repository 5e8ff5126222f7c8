package io.bellows.engine.memory;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.bellows.engine.readings.Checks;
import io.bellows.policy.Coded;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Why a node must stay. It is stored, and stands until a good reading or the end of its owner replaces it.
 *
 * @param owner the id of the application that needs the node
 * @param keepUntil the earliest that the node can be free. It is absent where that is up to the application
 * @param inDoubt whether the latest look could neither confirm nor end it
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record Keep(
        String pool, Kind why, String owner, @Nullable Instant keepUntil, boolean inDoubt) {
    /** What an application has on a node. */
    public enum Kind implements Coded {
        /** Its application master, without which it fails. */
        MASTER,
        /** Containers or blocks that stay until the application lets go of them, so that a drain could only kill them. */
        STEADY,
        /** Output that Spark may still read. */
        DATA,
        /** Tasks that run or are about to, and that will leave their output there. */
        TASKS,
        /** Nothing that anyone has reported, but the node has worked lately and YARN does not say where the files lie. */
        LIKELY_DATA;

        /** Whether a drain of the node can end without harm, provided that it waits for the data. */
        public boolean drainable() {
            return this != MASTER && this != STEADY;
        }
    }

    public Keep {
        Checks.present(pool, "pool");
        Checks.present(why, "why");
        Checks.present(owner, "owner");
    }

    /** The same keep after a look that told nothing. It cannot run out meanwhile. */
    public Keep doubted() {
        return new Keep(pool, why, owner, null, true);
    }

    Keep withoutExpiry() {
        return new Keep(pool, why, owner, null, inDoubt);
    }
}
