package io.bellows.engine.memory;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.bellows.engine.readings.Checks;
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
        String pool, Need.Kind why, String owner, @Nullable Instant keepUntil, boolean inDoubt) {
    public Keep {
        Checks.present(pool, "pool");
        Checks.present(why, "why");
        Checks.present(owner, "owner");
    }

    /** The same keep after a look that told nothing. It cannot run out meanwhile. */
    Keep doubted() {
        return new Keep(pool, why, owner, null, true);
    }

    Keep withoutExpiry() {
        return new Keep(pool, why, owner, null, inDoubt);
    }
}
