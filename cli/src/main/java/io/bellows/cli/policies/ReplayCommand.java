package io.bellows.cli.policies;

import io.bellows.cli.console.Console;
import io.bellows.cli.console.Decisions;
import io.bellows.cli.console.Subcommand;
import io.bellows.core.BadInput;
import io.bellows.core.reports.Replay;
import io.bellows.engine.Decision;
import io.bellows.policy.Text;
import java.io.IOException;
import java.io.LineNumberReader;
import java.io.Reader;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "replay",
        description = "Turn a recording, or exported log lines, into decisions. Needs no cloud.",
        footer = {
            "  bellows replay --policy policy.yaml examples/recording.jsonl",
            "  my-model | bellows replay --json --policy policy.yaml -"
        })
public final class ReplayCommand extends Subcommand {
    private static final int LONGEST_LINE = 4 << 20;

    @Option(names = "--policy", required = true, paramLabel = "FILE", description = "The policy to decide by.")
    private String policy = "";

    @Parameters(paramLabel = "RECORDING", description = "One snapshot a line; - for standard input.")
    private String file = "";

    @Mixin
    private PolicyOptions policies = new PolicyOptions();

    private int decisions;

    @Override
    protected int run(Console console) throws IOException {
        Replay replay = new Replay(policies.policy(console, policy));
        // This reader gives every kind of line ending as one line feed.
        try (Reader text = new LineNumberReader(Text.reader(console.open(file)))) {
            int number = 1;
            try {
                // A reader that has gone away, as in "| head", is the end of the job.
                for (String line = line(text);
                        line != null && !console.out().checkError();
                        number++, line = line(text)) {
                    replay.next(line).ifPresent(decision -> print(console, decision));
                }
            } catch (BadInput bad) {
                throw new BadInput(file + ":" + number + ": " + bad.getMessage());
            }
        }
        if (decisions + replay.withoutSnapshot() == 0) {
            throw new BadInput(file + ": no line is a snapshot or a logged decision; each must be one JSON object");
        }
        if (replay.foreignLines() > 0) {
            console.warn("Lines passed over: " + replay.foreignLines()
                    + ". They are not snapshots or Bellows' log records.");
        }
        if (replay.withoutSnapshot() > 0) {
            console.warn("Logged decisions not replayed: " + replay.withoutSnapshot()
                    + ". Their passes ended before taking a snapshot, or it was too large to log.");
        }
        return 0;
    }

    private void print(Console console, Decision decision) {
        decisions++;
        show(
                console,
                decision,
                decision.time() + " " + Text.oneLine(decision.cluster()) + " " + Decisions.headline(decision));
    }

    /** Like {@code readLine}, but with a limit on the line's length. */
    private static @Nullable String line(Reader text) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = text.read(); next != '\n'; next = text.read()) {
            if (next < 0) {
                return line.isEmpty() ? null : line.toString();
            }
            if (line.append((char) next).length() > LONGEST_LINE) {
                throw new BadInput("a line may be at most 4 MB");
            }
        }
        return line.toString();
    }
}
