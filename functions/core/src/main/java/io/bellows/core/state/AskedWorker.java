package io.bellows.core.state;

import static java.util.Objects.requireNonNull;

import java.time.Instant;

/** A Trino worker that may have been asked to drain, and when that was last wanted. */
public record AskedWorker(String address, Instant at) {
    public AskedWorker {
        requireNonNull(address);
        requireNonNull(at);
    }
}
