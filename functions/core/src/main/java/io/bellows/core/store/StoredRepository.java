package io.bellows.core.store;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.BadInput;
import io.bellows.core.Fault;
import io.bellows.core.json.Json;
import io.bellows.core.json.Scalars;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Versioned JSON documents. One that is corrupt or of a newer version is refused, and so is never overwritten. */
public final class StoredRepository<T> implements Repository<T> {
    private static final int VERSION = 1;
    private static final String NEWER = ", newer than this release reads; upgrade Bellows";
    private static final Pattern UNSAFE = Pattern.compile("[^\\w-]");

    /** An unchanged document is rewritten this often, so that it does not expire while its cluster lives. */
    private static final Duration REFRESH = Duration.ofDays(1);

    private final Store store;
    private final String prefix;
    private final Class<T> type;
    private final T blank;

    /** The next read often finds what the last write left, and then need not parse it. */
    private volatile @Nullable Document lastWritten;

    public StoredRepository(Store store, String prefix, Class<T> type, T blank) {
        this.store = store;
        this.prefix = prefix;
        this.type = type;
        this.blank = blank;
    }

    @Override
    public Held<T> load(String id) {
        String key = keyOf(id);
        return store.read(key)
                .map(stored -> recall(key, stored).orElseGet(() -> parse(key, stored)))
                .orElseGet(() -> new Document(key, blank, Optional.empty(), Instant.EPOCH, ""));
    }

    @Override
    public Held<T> loadOrBlank(String id) {
        try {
            return load(id);
        } catch (Fault unreadable) {
            if (unreadable.kind() != Fault.Cause.STATE
                    || unreadable.getMessage().contains(NEWER)) {
                throw unreadable;
            }
            return new Document(keyOf(id), blank, store.read(keyOf(id)).map(Store.Stored::revision), Instant.EPOCH, "");
        }
    }

    private String keyOf(String id) {
        return prefix + UNSAFE.matcher(id).replaceAll("_");
    }

    private Optional<Document> recall(String key, Store.Stored stored) {
        return Optional.ofNullable(lastWritten)
                .filter(known -> known.key.equals(key) && known.revision.equals(Optional.of(stored.revision())));
    }

    private Document parse(String key, Store.Stored stored) {
        try {
            JsonNode tree = Json.parse(stored.document());
            JsonNode version = tree.path("version");
            if (version.asLong() > VERSION) {
                throw new BadInput("it has version " + version + NEWER);
            }
            if (!version.isInt() || version.intValue() != VERSION) {
                throw new BadInput("it has no valid version");
            }
            JsonNode content = tree.path("content");
            Instant savedAt = Scalars.time(tree.path("savedAt").asText()).orElse(Instant.EPOCH);
            return new Document(
                    key, Json.bind(content, type), Optional.of(stored.revision()), savedAt, stored.document());
        } catch (BadInput unreadable) {
            String why = unreadable.getMessage();
            // Only a cluster's state has no prefix.
            boolean resettable = prefix.isEmpty() && !why.contains(NEWER);
            throw new Fault(
                    Fault.Cause.STATE,
                    "the stored document " + key + " is left untouched: " + why
                            + (resettable ? ". Run 'bellows reset' on the cluster to start afresh" : ""));
        }
    }

    /** The stored tree, with each change that leads from one value to the other. */
    private static JsonNode amended(JsonNode stored, JsonNode before, JsonNode after) {
        if (!(stored instanceof ObjectNode fields) || !before.isObject() || !after.isObject()) {
            return after;
        }
        before.properties().stream()
                .map(Map.Entry::getKey)
                .filter(name -> !after.has(name))
                .forEach(fields::remove);
        after.properties().stream()
                .filter(field -> !field.getValue().equals(before.get(field.getKey())))
                .forEach(field -> fields.set(
                        field.getKey(),
                        amended(fields.path(field.getKey()), before.path(field.getKey()), field.getValue())));
        return fields;
    }

    private final class Document implements Held<T> {
        private final String key;
        private final T value;
        private final Optional<String> revision;
        private final Instant savedAt;
        private final String stored;

        Document(String key, T value, Optional<String> revision, Instant savedAt, String stored) {
            this.key = key;
            this.value = value;
            this.revision = revision;
            this.savedAt = savedAt;
            this.stored = stored;
        }

        @Override
        public T value() {
            return value;
        }

        @Override
        public Optional<Held<T>> save(T next, Instant now) {
            return save(next, Json.write(next), now);
        }

        @Override
        public Optional<Held<T>> amend(T next, Instant now) {
            if (stored.isEmpty()) {
                return save(next, now);
            }
            JsonNode content = Json.parse(stored).path("content");
            return save(
                    next,
                    Json.write(amended(content, Json.MAPPER.valueToTree(value), Json.MAPPER.valueToTree(next))),
                    now);
        }

        private Optional<Held<T>> save(T next, String content, Instant now) {
            String ending = ",\"content\":" + content + "}";
            if (now.isBefore(savedAt.plus(REFRESH)) && stored.endsWith(ending)) {
                return Optional.of(this);
            }
            String text = "{\"version\":" + VERSION + ",\"savedAt\":\"" + now + "\",\"write\":\"" + UUID.randomUUID()
                    + "\"" + ending;
            Document saved = write(text, now)
                    .map(written -> new Document(key, next, Optional.of(written), now, text))
                    .orElse(null);
            lastWritten = saved;
            return Optional.ofNullable(saved);
        }

        /**
         * A write that seems to have failed may have been applied: its reply was lost, and the client's next attempt was
         * throttled or met the first. No two writes have the same text, so reading it back settles that.
         */
        private Optional<String> write(String text, Instant now) {
            Supplier<Optional<String>> readBack = () -> store.read(key)
                    .filter(found -> found.document().equals(text))
                    .map(Store.Stored::revision);
            Optional<String> written;
            try {
                written = store.write(key, text, revision, now);
            } catch (Fault fault) {
                if (!fault.mayPass()) {
                    throw fault;
                }
                return Optional.of(readBack.get().orElseThrow(() -> fault));
            }
            return written.or(readBack);
        }
    }
}
