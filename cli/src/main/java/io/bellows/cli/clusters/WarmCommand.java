package io.bellows.cli.clusters;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.bellows.cli.console.Console;
import io.bellows.cli.console.Decisions;
import io.bellows.cli.sites.AuthorOptions;
import io.bellows.cli.sites.ClusterCommand;
import io.bellows.core.BadInput;
import io.bellows.core.Mode;
import io.bellows.core.cloud.Description;
import io.bellows.core.json.Json;
import io.bellows.core.operator.ClusterStatus;
import io.bellows.core.operator.Operator;
import io.bellows.core.passes.Deployment;
import io.bellows.core.passes.Reconciler;
import io.bellows.core.passes.Warming;
import io.bellows.core.reports.Request;
import io.bellows.engine.Action;
import io.bellows.engine.Decision;
import io.bellows.engine.Reason;
import io.bellows.engine.readings.WarmFloor;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "warm",
        description = "Keep a cluster at or above a size for a time, so that nodes are ready before a job starts.",
        footer = {"  bellows warm etl --min 60 --for 45m --wait", "  bellows warm etl --min 0"})
public final class WarmCommand extends ClusterCommand {
    @Option(
            names = "--min",
            required = true,
            paramLabel = "N",
            description = "The least size, counted as the policy counts its min. 0 ends the floors.")
    private int min;

    @Option(
            names = "--for",
            paramLabel = "DURATION",
            description = "When the floor ends by itself (default 1h, at most 24h).")
    private Duration length = Duration.ofHours(1);

    @Option(
            names = "--wait",
            description = "Return only when the nodes are running. Exits with 1 if the floor ends first.")
    private boolean await;

    @Mixin
    private AuthorOptions who = new AuthorOptions();

    @Override
    protected int runOnCluster(Console console) {
        WarmFloor floor = Warming.floor(min, length, who.author(console), console.now());
        Deployment deployment = console.deployment(cluster().cloud());
        deployment.sharedRecords();
        ClusterStatus status = new Operator(deployment).status(cluster());
        if (status.cluster().policyName().isEmpty()) {
            throw new BadInput(
                    cluster() + " has no " + Description.POLICY_TAG + " tag or label, so Bellows does not scale it");
        }
        Warming.store(deployment, status.cluster(), floor);
        Reconciler reconciler = new Reconciler(deployment);
        Supplier<Decision> plan =
                () -> reconciler.pass(Request.dryRun(cluster(), null, Map.of())).decision();
        Decision now = plan.get();
        int size = now.sizes() == null ? min : Math.min(min, now.sizes().max());
        // A decision without sizes never reached the engine, as when the policy is broken.
        boolean blocked = now.sizes() == null || now.reason() == Reason.NATIVE_AUTOSCALER;
        boolean live = status.mode().equals(Mode.LIVE.code()) && !blocked;
        if (size < min) {
            console.warn("The policy allows at most " + size + ", so that is the floor.");
        }
        if (!live) {
            console.warn("Bellows does not resize this cluster now, so the floor orders no nodes: "
                    + (blocked ? now.explanation() : "its mode is " + status.mode())
                    + ".");
        } else if (deployment.mode() == Mode.LIVE && now.action() == Action.SCALE_OUT) {
            // The next tick would do the same, up to a minute later.
            Optional.ofNullable(
                            reconciler.pass(Request.look(cluster(), "manual")).fault())
                    .ifPresent(fault -> console.warn(
                            "The next tick will order the nodes, since this command could not: " + fault.getMessage()));
        }
        boolean ready = runs(now, size) || (await && live && awaitNodes(console, plan, size, floor.until()));
        if (json) {
            console.printJson(Json.object()
                    .put("cluster", cluster().toString())
                    .put("min", size)
                    .put("until", floor.until().toString())
                    .put("ready", ready));
        } else {
            console.print(
                    min == 0
                            ? cluster() + " has no warm floor now."
                            : cluster() + " has a floor of " + size + " until " + floor.until() + ". The nodes are "
                                    + (ready
                                            ? "running."
                                            : now.sizes() == null ? "not known to be running." : "not running yet."));
        }
        return await && !ready ? Console.FAILURE : 0;
    }

    private static boolean runs(Decision decision, int size) {
        return decision.sizes() != null
                && Math.min(decision.sizes().running(), decision.sizes().requested()) >= size;
    }

    private static boolean awaitNodes(Console console, Supplier<Decision> plan, int size, Instant until) {
        RetryPolicy<Decision> polling = RetryPolicy.<Decision>builder()
                .handleResultIf(seen -> !runs(seen, size)
                        && seen.reason() != Reason.CLUSTER_GONE
                        && seen.reason() != Reason.POLICY_INVALID
                        && console.now().isBefore(until))
                .withBackoff(Duration.ofSeconds(1), Duration.ofSeconds(20))
                .withMaxRetries(-1)
                .onRetry(attempt ->
                        console.warn("Waiting for " + size + ": " + Decisions.headline(attempt.getLastResult())))
                .build();
        return runs(Failsafe.with(polling).get(plan::get), size);
    }
}
