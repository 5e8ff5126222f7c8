package io.bellows.cli.clusters;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.cli.console.Console;
import io.bellows.cli.sites.AuthorOptions;
import io.bellows.cli.sites.ClusterCommand;
import io.bellows.core.BadInput;
import io.bellows.core.json.Json;
import io.bellows.core.operator.ManualResize;
import io.bellows.policy.Policy;
import io.bellows.policy.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "resize",
        description = "Resize one pool yourself, gracefully. Ignores mode, tags and policy.",
        footer = {
            "  bellows resize emr:j-1K48XXXXXXHCB --pool ig-2X4XXXXXXXQ --to 8",
            "  bellows resize dataproc:acme/us-central1/etl --pool secondary --to 0 \\",
            "      --graceful-decommission-timeout 90m --yes"
        })
public final class ResizeCommand extends ClusterCommand {
    @Option(
            names = "--pool",
            required = true,
            paramLabel = "ID",
            description = "An instance group, FLEET_ID/on-demand, FLEET_ID/spot, primary or secondary.")
    private String pool = "";

    @Option(
            names = "--to",
            required = true,
            paramLabel = "N",
            description = "The new size; for a fleet, in weighted units.")
    private int target;

    @Option(
            names = "--graceful-decommission-timeout",
            paramLabel = "DURATION",
            description =
                    "How long running work may take to finish (at most 24h; default 24h, or the cluster's own timeout if that is longer).")
    private @Nullable Duration timeout;

    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask.")
    private boolean yes;

    @Mixin
    private AuthorOptions who = new AuthorOptions();

    @Override
    protected int runOnCluster(Console console) throws IOException {
        String signature = who.author(console).signature();
        if (timeout != null && timeout.compareTo(Policy.LONGEST_DRAIN) > 0) {
            throw new BadInput("--graceful-decommission-timeout may be at most 24h");
        }
        if (target < 0) {
            throw new BadInput("--to must not be negative");
        }
        ManualResize resize =
                new ManualResize(deployment(console), cluster(), pool, target, Optional.ofNullable(timeout));
        Duration drain = resize.drain().orElse(null);
        String limit = drain == null ? "until YARN's own timeout" : "for up to " + Text.duration(drain);
        String change = pool + " of " + cluster() + ": " + resize.pool().requested() + " → " + target
                + (resize.drains() ? ", draining " + limit : "");
        resize.caveats().forEach(console::warn);
        boolean needed = target != resize.pool().requested();
        if (needed && !yes && !confirmed(console, change)) {
            console.warn("Nothing was changed.");
            return Console.FAILURE;
        }
        if (needed) {
            resize.send(signature).ifPresent(console::warn);
        }
        ObjectNode result = Json.object()
                .put("cluster", cluster().toString())
                .put("pool", pool)
                .put("from", resize.pool().requested())
                .put("to", target)
                .put("gracefulDecommissionTimeoutSeconds", drain == null ? null : drain.toSeconds())
                .put("outcome", needed ? "accepted" : "unchanged");
        show(console, result, needed ? "Resizing " + change + "." : pool + " is already at " + target + ".");
        return 0;
    }

    private static boolean confirmed(Console console, String change) throws IOException {
        console.err().append("Resize ").append(change).append("? [y/N] ").flush();
        return String.valueOf(new BufferedReader(new InputStreamReader(console.in(), UTF_8)).readLine())
                .strip()
                .matches("(?i)y|yes");
    }
}
