package io.bellows.core.store;

import io.bellows.core.Fault;
import java.util.Optional;

/** Where policies are kept. */
public interface PolicyFiles {
    /** A file's content, cut off one byte past the largest policy. Throws {@link Fault}. */
    Optional<byte[]> read(String fileName);
}
