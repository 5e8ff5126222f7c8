package io.bellows.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.bellows.cli.console.Console;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Action;
import io.bellows.engine.Reason;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Everything outside Java that a user's program may depend on, one item to a line. */
final class Surface {
    private Surface() {}

    /** Prints the listing that a release adds to {@code tests/src/test/resources/released}. */
    public static void main(String[] args) throws IOException {
        current().forEach(System.out::println);
    }

    static Set<String> current() throws IOException {
        Set<String> items = new TreeSet<>();
        PrintWriter silent = new PrintWriter(OutputStream.nullOutputStream());
        Bellows.commandLine(new Console(new Settings(Map.of()), Clock.systemUTC(), System.in, silent, silent))
                .getSubcommands()
                .forEach((name, command) -> {
                    items.add("command " + name);
                    command.getCommandSpec()
                            .optionsMap()
                            .keySet()
                            .forEach(flag -> items.add("flag " + name + " " + flag));
                });
        Arrays.stream(Reason.values()).forEach(reason -> items.add("reason " + reason.code()));
        Arrays.stream(Action.values()).forEach(action -> items.add("action " + action.code()));
        for (Path source : files("functions", ".*/src/main/.*\\.java")) {
            found(source, "= \"((?:BELLOWS|AWS)_\\w+)\";").forEach(name -> items.add("setting " + name));
        }
        for (Path source : files("infra", "infra/(aws|gcp)/[^/]+/[^/]+\\.tf")) {
            found(source, "(?m)^((?:variable|output) \"\\w+)\"")
                    .forEach(name -> items.add("terraform " + source.getParent() + " " + name.replace("\"", "")));
        }
        // A test of the policy reader keeps the schema true.
        new ObjectMapper()
                .readTree(Path.of("docs/policy.schema.json").toFile())
                .findValues("properties")
                .forEach(keys -> keys.fieldNames().forEachRemaining(key -> items.add("policy-key " + key)));
        return items;
    }

    private static List<Path> files(String folder, String pattern) throws IOException {
        try (Stream<Path> files = Files.walk(Path.of(folder))) {
            return files.filter(file -> file.toString().matches(pattern)).toList();
        }
    }

    private static Stream<String> found(Path file, String pattern) throws IOException {
        return Pattern.compile(pattern)
                .matcher(Files.readString(file))
                .results()
                .map(match -> match.group(1));
    }
}
