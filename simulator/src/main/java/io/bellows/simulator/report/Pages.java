package io.bellows.simulator.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.samskivert.mustache.Mustache;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;

/** Fills in the pages' templates. They escape all text, and use no script and no outside resource. */
public final class Pages {
    private Pages() {}

    public static String render(String template, Object content) throws IOException {
        try (Reader page = open(template)) {
            return Mustache.compiler().withLoader(Pages::open).compile(page).execute(content);
        }
    }

    private static Reader open(String name) {
        return new InputStreamReader(
                requireNonNull(Pages.class.getResourceAsStream("/io/bellows/pages/" + name)), UTF_8);
    }
}
