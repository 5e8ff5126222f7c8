package io.bellows.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;

/** Lists the commands in the help by what they are for, with the everyday ones first. */
final class CommandGroups {
    private static final List<Map.Entry<String, List<String>>> GROUPS = List.of(
            Map.entry("Every day", List.of("status", "history", "plan", "doctor")),
            Map.entry("Step in", List.of("warm", "pause", "resume", "resize", "reset")),
            Map.entry("Try it", List.of("demo", "assess", "simulate", "sandbox")),
            Map.entry("Work on a policy", List.of("validate", "import", "replay", "invoke")),
            Map.entry("Set up your shell", List.of("completion")));

    private CommandGroups() {}

    static String render(CommandLine.Help help) {
        return GROUPS.stream()
                .map(group -> {
                    Map<String, CommandLine.Help> commands = new LinkedHashMap<>();
                    group.getValue()
                            .forEach(name -> commands.put(
                                    name, requireNonNull(help.subcommands().get(name))));
                    return help.createHeading("%n" + group.getKey() + ":%n") + help.commandList(commands);
                })
                .collect(joining());
    }
}
