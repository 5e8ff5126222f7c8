package io.bellows.cli.clusters;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.cli.console.Console;
import io.bellows.cli.console.Subcommand;
import io.bellows.cli.sites.AuthorOptions;
import io.bellows.cli.sites.OneOrAll;
import io.bellows.cli.sites.Site;
import io.bellows.core.BadInput;
import io.bellows.core.cloud.Description;
import io.bellows.core.json.Json;
import io.bellows.core.operator.Operator;
import io.bellows.core.operator.Paused;
import io.bellows.core.state.State;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "pause",
        description = "Stop automatic resizes of one cluster, or of all, for a time.",
        footer = {"  bellows pause etl --for 4h --reason 'backfill'", "  bellows pause --all"})
public final class PauseCommand extends Subcommand {
    private static final Duration LONGEST = Duration.ofDays(7);

    @Option(
            names = "--for",
            paramLabel = "DURATION",
            description = "When the pause ends by itself (default 1h, at most 7d).")
    private Duration length = Duration.ofHours(1);

    @Mixin
    private OneOrAll target = new OneOrAll();

    @Mixin
    private AuthorOptions who = new AuthorOptions();

    @Override
    protected int run(Console console) throws IOException {
        if (length.isZero() || length.compareTo(LONGEST) > 0) {
            throw new BadInput(
                    "--for must be from 1s to 7d; for longer, tag the cluster " + Description.MODE_TAG + "=paused");
        }
        String signature = who.author(console).signature();
        Instant until = console.now().plus(length);
        Site.Located one = target.one(console).orElse(null);
        if (one == null) {
            return target.pauseAll(
                    console, new State.Pause(until, "an operator paused all clusters" + signature), json);
        }
        new Operator(one.site().deployment())
                .pause(one.ref(), until, "an operator paused the cluster" + signature)
                .ifPresent(console::warn);
        Paused paused = Paused.of(one.site().deployment(), one.ref());
        ObjectNode result = Json.object()
                .put("cluster", one.ref().toString())
                .put("paused", true)
                .put("until", until.toString())
                .put("drain", paused.drain().orElse(null))
                .put("handBack", paused.handBack().orElse(null));
        String told = one.ref() + " is paused until " + until
                + ". Until then Bellows neither grows nor shrinks it, so nothing scales it unless you hand it back."
                + paused.drain().map(drain -> "\n" + drain).orElse("")
                + paused.handBack()
                        .map(command ->
                                "\nTo hand it to the cloud's own scaler, within the same limits:\n\n  " + command)
                        .orElse("");
        show(console, result, told);
        return one.inDoubt() ? Console.FAILURE : 0;
    }
}
