package io.bellows.cli.clusters;

import io.bellows.cli.console.Console;
import io.bellows.cli.console.Subcommand;
import io.bellows.cli.sites.OneOrAll;
import io.bellows.cli.sites.Site;
import io.bellows.core.cloud.Description;
import io.bellows.core.json.Json;
import io.bellows.core.operator.BoundsWarning;
import io.bellows.core.operator.Operator;
import io.bellows.core.passes.Deployment;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "resume",
        description = "End a pause.",
        footer = {"  bellows resume etl", "  bellows resume --all"})
public final class ResumeCommand extends Subcommand {
    @Mixin
    private OneOrAll target = new OneOrAll();

    @Override
    protected int run(Console console) throws IOException {
        Site.Located one = target.one(console).orElse(null);
        if (one == null) {
            return target.pauseAll(console, null, json);
        }
        Deployment deployment = one.site().deployment();
        Operator operator = new Operator(deployment);
        boolean stays = !operator.resume(one.ref());
        Description resumed = operator.status(one.ref()).cluster();
        BoundsWarning.of(deployment, resumed, resumed.pools()).ifPresent(console::warn);
        String remedy = resumed.pausedByTag()
                ? "remove its tag " + Description.MODE_TAG + "=paused."
                : "run 'bellows resume --all'.";
        String told = stays ? " stays paused until you " + remedy : " is scaled again from the next tick.";
        show(console, Json.object().put("cluster", one.ref().toString()).put("paused", stays), one.ref() + told);
        return one.inDoubt() ? Console.FAILURE : 0;
    }
}
