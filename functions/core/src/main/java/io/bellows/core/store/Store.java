package io.bellows.core.store;

import io.bellows.core.Fault;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Documents with conditional writes. Both methods throw {@link Fault}. */
public interface Store {
    /** How long a document outlives its last write. */
    Duration RETENTION = Duration.ofDays(30);

    /** A document, and the token that a write must present to replace it. */
    record Stored(String document, String revision) {}

    Optional<Stored> read(String key);

    /**
     * Writes only if the stored revision is the expected one, or if there is no document and none is expected.
     *
     * @return the new revision, or nothing if another writer came first
     */
    Optional<String> write(String key, String document, Optional<String> expected, Instant now);
}
