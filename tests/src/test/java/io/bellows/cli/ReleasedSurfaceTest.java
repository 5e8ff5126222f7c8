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
    void noCommandFlagSettingCodeOrTerraformNameOfAReleaseHasDisappeared() throws IOException {
        Set<String> current = Surface.current();
        for (Path listing : Samples.files(Path.of("tests/src/test/resources/released"), ".*\\.txt")) {
            assertThat(Files.readAllLines(listing))
                    .isNotEmpty()
                    .filteredOn(item -> !current.contains(item))
                    .as("what release %s had, and this one lacks", listing.getFileName())
                    .isEmpty();
        }
    }
}
