package io.bellows.cli;

import io.bellows.core.BadInput;
import io.bellows.core.Description;
import io.bellows.core.internal.json.Json;
import io.bellows.policy.internal.Text;
import java.time.Duration;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "pause",
        description = "Stop automatic resizes of a cluster for a time.",
        footer = "  bellows pause emr:j-1K48XXXXXXHCB --for 4h --reason 'backfill'")
final class PauseCommand extends ClusterCommand {
    private static final Duration LONGEST = Duration.ofDays(7);
    private static final int LONGEST_REASON = 2000;

    @Option(
            names = "--for",
            paramLabel = "DURATION",
            description = "When the pause ends by itself (default 1h, at most 7d).")
    private Duration length = Duration.ofHours(1);

    @Option(names = "--reason", paramLabel = "TEXT", description = "Shown in each decision meanwhile.")
    private String reason = "";

    @Override
    int run(Console console) {
        if (length.isZero() || length.compareTo(LONGEST) > 0) {
            throw new BadInput(
                    "--for must be from 1s to 7d; for longer, tag the cluster " + Description.MODE_TAG + "=paused");
        }
        if (reason.length() > LONGEST_REASON) {
            throw new BadInput("--reason may have at most " + LONGEST_REASON + " characters");
        }
        Instant until = console.now().plus(length);
        operator(console)
                .pause(
                        cluster(),
                        until,
                        "an operator paused the cluster" + (reason.isBlank() ? "" : ": '" + Text.oneLine(reason) + "'"))
                .ifPresent(console::warn);
        if (json) {
            console.printJson(Json.object()
                    .put("cluster", cluster().toString())
                    .put("paused", true)
                    .put("until", until.toString()));
        } else {
            console.print(cluster() + " is paused until " + until + ". A resize that has begun goes on.");
        }
        return 0;
    }
}
