package io.bellows.cli.policies;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.cli.console.Console;
import io.bellows.cli.console.Subcommand;
import io.bellows.core.json.Json;
import io.bellows.policy.Policy;
import io.bellows.policy.PoolChoice;
import io.bellows.policy.Schedule;
import io.bellows.policy.Text;
import io.bellows.policy.read.Reading;
import java.io.IOException;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "validate",
        description = "Report everything that is wrong with a policy, in form and in meaning.",
        footer = {
            "  bellows validate examples/*.yaml",
            "  bellows validate policy.json.tpl --var min=1 --var max=20 --strict"
        })
public final class ValidateCommand extends Subcommand {
    private static final int WINDOWS_SHOWN = 3;
    private static final DateTimeFormatter LOCAL =
            DateTimeFormatter.ofPattern("EEE uuuu-MM-dd HH:mm VV", Locale.ENGLISH);

    @Parameters(
            arity = "1..*",
            paramLabel = "FILE",
            description = "Policies in any supported format; - for standard input.")
    private List<String> files = new ArrayList<>();

    @Option(names = "--strict", description = "Exit with 2 on warnings too.")
    private boolean strict;

    @Mixin
    private PolicyOptions policies = new PolicyOptions();

    private record Window(ZonedDateTime start, Schedule schedule) {}

    @Override
    protected int run(Console console) throws IOException {
        List<ObjectNode> results = new ArrayList<>();
        boolean passed = true;
        for (String file : files) {
            Reading reading = policies.read(console, file);
            results.add(json(reading, console.now()).put("file", file));
            passed &= reading.policy().isPresent()
                    && (!strict || reading.findings().isEmpty());
            if (!json) {
                reading.findings().forEach(finding -> console.print(finding.toString()));
                console.print(reading.policy()
                        .map(policy -> summary(file, reading, policy, console.now()))
                        .orElse(file + " is not valid."));
            }
        }
        if (json) {
            ObjectNode all = Json.object()
                    .put(
                            "valid",
                            results.stream().allMatch(one -> one.path("valid").asBoolean()));
            ArrayNode findings = all.putArray("findings");
            results.forEach(one -> one.path("findings").forEach(findings::add));
            console.printJson(results.size() == 1 ? results.get(0) : all.putPOJO("files", results));
        }
        return passed ? 0 : Console.BAD_INPUT;
    }

    private static ObjectNode json(Reading reading, Instant now) {
        ObjectNode result = Json.object().put("valid", reading.policy().isPresent());
        result.set("findings", Json.MAPPER.valueToTree(reading.findings()));
        result.put("format", reading.format());
        reading.policy().ifPresent(policy -> {
            result.put("min", policy.limits().min())
                    .put("max", policy.limits().max())
                    .put("rules", policy.allRules().size())
                    .putPOJO("differences", reading.differences());
            windows(policy, now)
                    .forEach(window -> result.withArrayProperty("windows")
                            .addObject()
                            .put("start", window.start().toInstant().toString())
                            .put("end", window.schedule().endOf(window.start()).toString())
                            .putPOJO("effect", window.schedule().effect()));
        });
        return result;
    }

    private static String summary(String file, Reading reading, Policy policy, Instant now) {
        String sizing = policy.demand() != null
                ? ", demand " + policy.demand().code()
                : policy.algorithm() != null ? ", Google's published algorithm" : "";
        return file + " is a valid " + reading.format() + ": " + policy.limits().min() + " to "
                + policy.limits().max() + " " + policy.limits().unit().code()
                + " (" + policy.pools().stream().map(PoolChoice::label).collect(joining(", then ")) + "), "
                + count(policy.allRules().size(), "rule") + sizing + ", "
                + count(reading.findings().size(), "warning") + "."
                + windows(policy, now)
                        .map(window -> "\n  " + LOCAL.format(window.start()) + " for "
                                + Text.duration(window.schedule().length()) + ": "
                                + window.schedule().effect())
                        .collect(joining());
    }

    private static String count(int number, String thing) {
        return number + " " + thing + (number == 1 ? "" : "s");
    }

    /** The next few of each schedule, an open one included. */
    private static Stream<Window> windows(Policy policy, Instant now) {
        return policy.schedules().stream()
                .flatMap(schedule -> schedule.startsAfter(now.minus(schedule.length()))
                        .limit(WINDOWS_SHOWN)
                        .map(start -> new Window(start, schedule)))
                .sorted(Comparator.comparing(window -> window.start().toInstant()));
    }
}
