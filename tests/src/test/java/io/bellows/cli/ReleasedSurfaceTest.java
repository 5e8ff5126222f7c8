package io.bellows.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.testing.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ReleasedSurfaceTest {
    @Test
    void nothingThatAReleaseOfferedDisappearsUnlessTheChangelogSaysSo() throws IOException {
        Set<String> current = Surface.current();
        String changelog = Files.readString(Path.of("CHANGELOG.md"));
        for (Path listing : Samples.files(Path.of("tests/src/test/resources/released"), ".*\\.txt")) {
            assertThat(Files.readAllLines(listing))
                    .isNotEmpty()
                    .filteredOn(item -> !current.contains(item)
                            && !changelog.contains("`" + item.replaceFirst(".* ", "") + "` is removed"))
                    .as("what release %s had, and this one lacks", listing.getFileName())
                    .isEmpty();
        }
    }
}
