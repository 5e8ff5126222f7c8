package io.bellows.engine.readings;

import java.time.Instant;
import java.util.OptionalDouble;

/**
 * The work on a cluster at one moment, from whichever series its source offers.
 *
 * @param totalMb the memory of the nodes that had joined by then, if known
 */
public record Load(
        Instant time, boolean dated, Resources running, Resources waiting, double containers, OptionalDouble totalMb) {
    public boolean backlogged() {
        return waiting.memoryMb() > 0;
    }
}
