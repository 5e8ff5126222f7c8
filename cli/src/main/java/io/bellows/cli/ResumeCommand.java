package io.bellows.cli;

import io.bellows.core.Deployment;
import io.bellows.core.Description;
import io.bellows.core.Operator;
import io.bellows.core.internal.json.Json;
import io.bellows.core.internal.operator.BoundsWarning;
import picocli.CommandLine.Command;

@Command(name = "resume", description = "End a pause.", footer = "  bellows resume emr:j-1K48XXXXXXHCB")
final class ResumeCommand extends ClusterCommand {
    @Override
    int run(Console console) {
        Deployment deployment = console.deployment(cluster().cloud());
        Operator operator = new Operator(deployment);
        boolean stays = !operator.resume(cluster());
        Description resumed = operator.status(cluster()).cluster();
        BoundsWarning.of(deployment, resumed, resumed.pools()).ifPresent(console::warn);
        if (json) {
            console.printJson(Json.object().put("cluster", cluster().toString()).put("paused", stays));
        } else {
            console.print(cluster()
                    + (stays
                            ? " stays paused until you remove its tag " + Description.MODE_TAG + "=paused."
                            : " is scaled again from the next tick."));
        }
        return 0;
    }
}
