package io.bellows.cli;

import io.bellows.core.ClusterRef;
import io.bellows.core.ClusterStatus;
import io.bellows.core.Deployment;
import io.bellows.core.Operator;
import io.bellows.core.Settings;
import io.bellows.core.internal.operator.StatusReader;
import io.bellows.engine.Cloud;
import io.bellows.engine.Decision;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "status",
        description = "Show a cluster's pools, mode and last decision, or a line for every cluster.",
        footer = {"  bellows status", "  bellows status emr:j-1K48XXXXXXHCB --json"})
final class StatusCommand extends Subcommand {
    @Parameters(arity = "0..1", paramLabel = "CLUSTER", description = "One cluster, in full.")
    private @Nullable ClusterRef cluster;

    @Override
    int run(Console console) {
        if (cluster != null) {
            Deployment deployment = console.deployment(cluster.cloud());
            ClusterStatus status = new Operator(deployment).status(cluster);
            Optional<Decision> now = new StatusReader(deployment).decisionNow(status.cluster());
            StatusView one = new StatusView(status);
            if (json) {
                console.printJson(one.json().putPOJO("decisionNow", now.orElse(null)));
            } else {
                console.print(one.inFull(now));
            }
            return status.outOfDate() ? Bellows.FAILURE : 0;
        }
        List<StatusView> all = configuredClouds(console.settings()).stream()
                .flatMap(cloud -> console.operator(cloud).overview().stream())
                .map(StatusView::new)
                .toList();
        if (json) {
            console.printJson(
                    Map.of("clusters", all.stream().map(StatusView::json).toList()));
        } else {
            console.print(StatusView.overview(all));
        }
        return all.stream().anyMatch(view -> view.status().outOfDate()) ? Bellows.FAILURE : 0;
    }

    private static List<Cloud> configuredClouds(Settings settings) {
        String stores = settings.get(Settings.STATE).orElse("")
                + settings.get(Settings.POLICIES).orElse("");
        boolean google = stores.contains("gs://")
                || (settings.get("BELLOWS_GCP_PROJECT").isPresent() && !stores.contains("://"));
        boolean amazon = !google
                || (!stores.contains("://") && settings.get("AWS_REGION").isPresent());
        return Arrays.stream(Cloud.values())
                .filter(cloud -> cloud == Cloud.EMR ? amazon : google)
                .toList();
    }
}
