package io.bellows.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The architecture page lists the packages in order, and this holds the code to it. */
class PackageOrderTest {
    private static final Pattern LISTED = Pattern.compile("(?m)^\\| `([a-z.]+)` \\|");
    private static final Pattern USED = Pattern.compile("io\\.bellows\\.([a-z]+(?:\\.[a-z]+)*)\\.[A-Z]");

    @Test
    void eachPackageUsesOnlyThoseBeforeIt() throws IOException {
        String page = Files.readString(Path.of("docs/contributing/architecture.md"));
        List<String> order = LISTED.matcher(page.substring(page.indexOf("## The packages")))
                .results()
                .map(row -> row.group(1))
                .toList();
        Set<String> found = new TreeSet<>();
        List<String> backward = new ArrayList<>();
        try (Stream<Path> files = Files.walk(Path.of("."))) {
            for (Path file : files.filter(path -> path.toString().matches(".*/src/main/java/.*/[A-Z]\\w+\\.java"))
                    .toList()) {
                String own = file.getParent()
                        .toString()
                        .replaceFirst(".*/io/bellows/", "")
                        .replace('/', '.');
                found.add(own);
                USED.matcher(Files.readString(file))
                        .results()
                        .filter(used -> order.indexOf(used.group(1)) > order.indexOf(own))
                        .forEach(used -> backward.add(file.getFileName() + " uses " + used.group(1)));
            }
        }
        assertThat(order).containsExactlyInAnyOrderElementsOf(found);
        // The library's entry point stands beside the values that it takes.
        assertThat(backward).containsExactly("Engine.java uses engine.planning");
    }
}
