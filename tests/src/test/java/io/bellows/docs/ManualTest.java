package io.bellows.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.engine.Engine;
import io.bellows.engine.Reason;
import io.bellows.policy.Coded;
import io.bellows.testing.Samples;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keeps the manual true to the code. */
class ManualTest {
    private static Stream<String> matches(Path file, String pattern) throws IOException {
        return Pattern.compile(pattern, Pattern.DOTALL)
                .matcher(Files.readString(file))
                .results()
                .map(match -> match.group(1));
    }

    @Test
    void theLibraryExampleCompilesAndRuns(@TempDir Path folder) throws Exception {
        Path source = Files.writeString(
                folder.resolve("Example.java"), """
                import io.bellows.engine.*; import io.bellows.policy.*; import io.bellows.policy.read.*;
                import java.time.Instant; import java.util.List; import java.util.Map;
                public class Example { public static String run() { %s return why; } }
                """.formatted(matches(Path.of("docs/library.md"), "```java\n(.*?)```")
                        .findFirst()
                        .orElseThrow()));
        String engine = Path.of(Engine.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI())
                .toString();
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-encoding",
                                "UTF-8",
                                "-nowarn",
                                "-Xlint:none",
                                "-cp",
                                engine,
                                source.toString()))
                .isZero();
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
            assertThat(loader.loadClass("Example").getMethod("run").invoke(null))
                    .asString()
                    .endsWith("4 → 6");
        }
    }

    @Test
    void everyReasonAndEveryFindingCodeIsExplained() throws IOException {
        assertThat(matches(Path.of("docs/reasons.md"), "`([a-z-]+)`"))
                .containsAll(Arrays.stream(Reason.values()).map(Coded::code).toList());
        List<String> explained =
                matches(Path.of("docs/existing-policies.md"), "`([a-z-]+)`").toList();
        List<String> codes = new ArrayList<>();
        for (Path reader : Samples.files(Path.of("policy-engine/src/main/java/io/bellows/policy/read"), ".*")) {
            matches(reader, "(?:error|warn\\w*)\\([^;]*?,\\s+\"([a-z]+-[a-z-]+)\",")
                    .forEach(codes::add);
        }
        assertThat(codes).contains("unknown-key", "short-drain", "slow-growth").isSubsetOf(explained);
    }

    @Test
    void everyLinkLeadsToAFileAndToOneOfItsHeadings() throws IOException {
        List<Path> pages = new ArrayList<>();
        for (String folder : List.of(".", "docs", "docs/contributing")) {
            pages.addAll(Samples.files(Path.of(folder), ".*\\.md"));
        }
        for (Path page : pages) {
            for (String link : matches(page, "]\\((?!http)([^)]+)").toList()) {
                String[] parts = link.split("#");
                Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
                assertThat(target).exists();
                if (parts.length > 1) {
                    assertThat(anchors(target))
                            .as("the link %s in %s", link, page)
                            .contains(parts[1]);
                }
            }
        }
    }

    private static Stream<String> anchors(Path page) throws IOException {
        return matches(page, "(?m)^#+ ([^\n]+)")
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'));
    }
}
