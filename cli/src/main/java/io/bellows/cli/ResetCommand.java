package io.bellows.cli;

import io.bellows.core.Deployment;
import io.bellows.core.History;
import io.bellows.core.Operator;
import io.bellows.core.internal.json.Json;
import io.bellows.core.internal.state.ClusterRecords;
import io.bellows.engine.Decision;
import io.bellows.engine.Reason;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "reset",
        description =
                "Make Bellows forget a cluster's cooldowns and unfinished resizes. The cluster itself is not changed.",
        footer = "  bellows reset etl --reason 'the state cannot be read'")
final class ResetCommand extends ClusterCommand {
    @Mixin
    private AuthorOptions who = new AuthorOptions();

    @Override
    int runOnCluster(Console console) {
        String signature = who.author(console).signature();
        Deployment deployment = console.deployment(cluster().cloud());
        ClusterRecords records = ClusterRecords.shared(deployment);
        String id = new Operator(deployment).find(cluster()).id();
        records.reset(id, console.now());
        Decision note = Decision.hold(
                console.now(), id, Reason.MANUAL_RESIZE, "an operator reset the stored state" + signature);
        records.append(new History.Entry(note, deployment.mode(), null, null, null));
        if (json) {
            console.printJson(Json.object().put("cluster", cluster().toString()).put("reset", true));
        } else {
            console.print("The state of " + cluster()
                    + " was reset. Its history stays, and the next tick starts from the sizes that it finds.");
        }
        return 0;
    }
}
