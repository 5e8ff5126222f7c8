package io.bellows.cli.clusters;

import io.bellows.cli.console.Console;
import io.bellows.cli.sites.AuthorOptions;
import io.bellows.cli.sites.ClusterCommand;
import io.bellows.core.json.Json;
import io.bellows.core.operator.Operator;
import io.bellows.core.passes.Deployment;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "reset",
        description =
                "Make Bellows forget a cluster's cooldowns and unfinished resizes. The cluster itself is not changed.",
        footer = "  bellows reset etl --reason 'the state cannot be read'")
public final class ResetCommand extends ClusterCommand {
    @Mixin
    private AuthorOptions who = new AuthorOptions();

    @Override
    protected int runOnCluster(Console console) {
        String signature = who.author(console).signature();
        Deployment deployment = deployment(console);
        deployment
                .sharedRecords()
                .reset(new Operator(deployment).find(cluster()).id(), signature, console.now());
        String told = " was reset. Its history stays, and the next tick starts from the sizes that it finds.";
        show(
                console,
                Json.object().put("cluster", cluster().toString()).put("reset", true),
                "The state of " + cluster() + told);
        return 0;
    }
}
