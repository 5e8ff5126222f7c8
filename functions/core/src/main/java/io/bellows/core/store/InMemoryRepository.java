package io.bellows.core.store;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Values that last as long as the process: for simulations, and for runs without {@code BELLOWS_STATE}. */
final class InMemoryRepository<T> implements Repository<T> {
    private final Map<String, Held<T>> current = new ConcurrentHashMap<>();
    private final T blank;

    InMemoryRepository(T blank) {
        this.blank = blank;
    }

    @Override
    public Held<T> load(String id) {
        return current.computeIfAbsent(id, unused -> new Entry(id, blank));
    }

    /** Its identity is its revision. */
    private final class Entry implements Held<T> {
        private final String id;
        private final T value;

        Entry(String id, T value) {
            this.id = id;
            this.value = value;
        }

        @Override
        public T value() {
            return value;
        }

        @Override
        public Optional<Held<T>> save(T next, Instant now) {
            Held<T> saved = new Entry(id, next);
            return current.replace(id, this, saved) ? Optional.of(saved) : Optional.empty();
        }
    }
}
