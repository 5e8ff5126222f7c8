package io.bellows.core.store;

import io.bellows.core.Fault;
import java.time.Instant;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Values of one type by id, with conditional writes. Each method may throw a {@link Fault}. */
public interface Repository<T> {
    int ATTEMPTS = 5;

    /** A value as it was read or last written. It is the blank one where nothing has been saved. */
    interface Held<T> {
        T value();

        /** Replaces the value. Nothing if another writer came first. */
        Optional<Held<T>> save(T next, Instant now);

        /** The same, but it writes only the fields that differ, and keeps any that this release does not know. */
        default Optional<Held<T>> amend(T next, Instant now) {
            return save(next, now);
        }
    }

    /** In the store if there is one, and otherwise for as long as the repository lasts. */
    static <T> Repository<T> in(Optional<Store> store, String prefix, Class<T> type, T blank) {
        return store.<Repository<T>>map(documents -> new StoredRepository<>(documents, prefix, type, blank))
                .orElseGet(() -> new InMemoryRepository<>(blank));
    }

    Held<T> load(String id);

    /** The same, but a corrupt document reads as the blank value, so that it can be replaced. A newer one is still refused. */
    default Held<T> loadOrBlank(String id) {
        return load(id);
    }

    /** Applies a change that does not depend on anything else that was read, again if another writer came first. */
    default void update(String id, UnaryOperator<T> change, Instant now) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Held<T> held = load(id);
            if (held.amend(change.apply(held.value()), now).isPresent()) {
                return;
            }
        }
        throw new Fault(Fault.Cause.UNAVAILABLE, "other writers keep changing the document of " + id);
    }
}
