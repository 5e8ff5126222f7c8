package io.bellows.core.store;

import io.bellows.core.Fault;
import io.bellows.policy.read.PolicyReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Policies in a local folder. */
public record FolderPolicies(Path folder) implements PolicyFiles {
    @Override
    public Optional<byte[]> read(String fileName) {
        Path file = folder.resolve(fileName);
        if (!Files.isRegularFile(file)) {
            return Optional.empty();
        }
        try (InputStream in = Files.newInputStream(file)) {
            return Optional.of(in.readNBytes(PolicyReader.LARGEST_BYTES + 1));
        } catch (IOException unreadable) {
            throw new Fault(Fault.Cause.POLICY, "cannot read " + file + ": " + unreadable);
        }
    }
}
