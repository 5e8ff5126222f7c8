package io.bellows.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.bellows.core.Fault;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/** State in a local folder, safe across threads and processes. A document's revision is the hash of its content. */
public record FolderStore(Path folder) implements Store {
    /** File locks belong to the whole process, so threads queue here first. */
    private static final Object PROCESS_LOCK = new Object();

    /** The store's folder, if it is a local one that does not exist. No function can be keeping its state there. */
    public static Optional<Path> missing(Optional<Store> store) {
        return store.flatMap(any -> any instanceof FolderStore local ? Optional.of(local.folder) : Optional.empty())
                .filter(folder -> !Files.isDirectory(folder));
    }

    @Override
    public Optional<Stored> read(String key) {
        try {
            byte[] bytes = Files.readAllBytes(folder.resolve(key + ".json"));
            return Optional.of(new Stored(
                    new String(bytes, UTF_8), UUID.nameUUIDFromBytes(bytes).toString()));
        } catch (NoSuchFileException absent) {
            return Optional.empty();
        } catch (IOException unreadable) {
            throw new Fault(Fault.Cause.UNAVAILABLE, "cannot read the state folder: " + unreadable);
        }
    }

    @Override
    public Optional<String> write(String key, String document, Optional<String> expected, Instant now) {
        Path file = folder.resolve(key + ".json");
        synchronized (PROCESS_LOCK) {
            try (FileChannel lock = FileChannel.open(
                    Files.createDirectories(folder).resolve(".lock"),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE)) {
                lock.lock();
                if (!read(key).map(Stored::revision).equals(expected)) {
                    return Optional.empty();
                }
                Files.createDirectories(requireNonNull(file.getParent()));
                Files.move(
                        Files.writeString(folder.resolve(".pending"), document), file, StandardCopyOption.ATOMIC_MOVE);
                return read(key).map(Stored::revision);
            } catch (IOException unwritable) {
                throw new Fault(Fault.Cause.UNAVAILABLE, "cannot write to the state folder: " + unwritable);
            }
        }
    }
}
