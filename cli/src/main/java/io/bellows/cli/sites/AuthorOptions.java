package io.bellows.cli.sites;

import io.bellows.cli.console.Console;
import io.bellows.core.passes.Author;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Who does something by hand, and why. */
public final class AuthorOptions {
    @Option(
            names = "--by",
            paramLabel = "NAME",
            description = "Who does this, for the history (default: your login name).")
    private @Nullable String name;

    @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the history.")
    private String reason = "";

    public Author author(Console console) {
        return new Author(
                name == null ? console.settings().get("USER").orElse(System.getProperty("user.name")) : name, reason);
    }
}
