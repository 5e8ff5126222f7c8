package io.bellows.testing;

import io.bellows.core.store.Store;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A store that lasts as long as the object. */
public final class MemoryStore implements Store {
    private final Map<String, Stored> documents = new HashMap<>();
    private long writes;

    @Override
    public synchronized Optional<Stored> read(String key) {
        return Optional.ofNullable(documents.get(key));
    }

    @Override
    public synchronized Optional<String> write(String key, String document, Optional<String> expected, Instant now) {
        if (!read(key).map(Stored::revision).equals(expected)) {
            return Optional.empty();
        }
        String revision = Long.toString(++writes);
        documents.put(key, new Stored(document, revision));
        return Optional.of(revision);
    }
}
