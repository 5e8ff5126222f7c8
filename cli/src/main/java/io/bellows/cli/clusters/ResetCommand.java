package io.bellows.cli.clusters;

import io.bellows.cli.console.Console;
import io.bellows.cli.sites.AuthorOptions;
import io.bellows.cli.sites.ClusterCommand;
import io.bellows.core.json.Json;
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
        console.deployment(cluster().cloud())
                .sharedRecords()
                .reset(operator(console).find(cluster()).id(), signature, console.now());
        if (json) {
            console.printJson(Json.object().put("cluster", cluster().toString()).put("reset", true));
        } else {
            console.print("The state of " + cluster()
                    + " was reset. Its history stays, and the next tick starts from the sizes that it finds.");
        }
        return 0;
    }
}
