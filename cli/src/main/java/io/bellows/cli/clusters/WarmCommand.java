package io.bellows.cli.clusters;

import static java.util.Objects.requireNonNullElse;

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
import io.bellows.core.reports.Report;
import io.bellows.core.reports.Request;
import io.bellows.engine.Action;
import io.bellows.engine.Decision;
import io.bellows.engine.Reason;
import io.bellows.engine.readings.WarmFloor;
import io.bellows.policy.Policy;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "warm",
        description = "Order nodes ahead of a job, or raise the policy's limits, for a time.",
        footer = {
            "  bellows warm etl --min 60 --for 45m --wait",
            "  bellows warm etl --max 150 --max-on-demand 50 --for 3h --reason 'Spot shortage'",
            "  bellows warm etl --min 0"
        })
public final class WarmCommand extends ClusterCommand {
    @Option(
            names = "--min",
            paramLabel = "N",
            description = "The least size, counted as the policy counts its min. 0 ends all floors and raised limits.")
    private @Nullable Integer min;

    @Option(names = "--max", paramLabel = "N", description = "Raise the policy's max, at most to its overrideUpTo.")
    private @Nullable Integer max;

    @Option(
            names = "--max-on-demand",
            paramLabel = "N",
            description = "Raise the policy's maxOnDemand, at most to its overrideUpTo.")
    private @Nullable Integer maxOnDemand;

    @Option(
            names = "--for",
            paramLabel = "DURATION",
            description = "When it all ends by itself (default 1h, at most 24h).")
    private Duration length = Duration.ofHours(1);

    @Option(
            names = "--wait",
            description = "Return only when the nodes are running. Exits with 1 if the floor ends first.")
    private boolean await;

    @Mixin
    private AuthorOptions who = new AuthorOptions();

    @Override
    protected int runOnCluster(Console console) {
        WarmFloor floor = Warming.floor(min, max, maxOnDemand, length, who.author(console), console.now());
        Deployment deployment = deployment(console);
        deployment.sharedRecords();
        ClusterStatus status = new Operator(deployment).status(cluster());
        if (status.cluster().policyName().isEmpty()) {
            throw new BadInput(
                    cluster() + " has no " + Description.POLICY_TAG + " tag or label, so Bellows does not scale it");
        }
        Warming.refusal(deployment, status.cluster(), floor).ifPresent(why -> {
            throw new BadInput(why);
        });
        Warming.store(deployment, status.cluster(), floor);
        Reconciler reconciler = new Reconciler(deployment);
        Supplier<Report> plan = () -> reconciler.pass(Request.dryRun(cluster(), null, Map.of()));
        Report planned = plan.get();
        Decision now = planned.decision();
        Optional<String> never = Warming.whyNever(planned).filter(unused -> !floor.endsAll());
        int size = now.sizes() == null
                ? floor.min()
                : Math.min(floor.min(), now.sizes().max());
        boolean rival = now.reason() == Reason.NATIVE_AUTOSCALER;
        boolean live = status.mode().equals(Mode.LIVE.code()) && !rival && never.isEmpty();
        if (size < floor.min()) {
            console.warn("The policy allows at most " + size + ", so that is the floor.");
        }
        if (!live) {
            console.warn("Bellows does not resize this cluster now, so the floor orders no nodes: "
                    + never.orElse(rival ? now.explanation() : "its mode is " + status.mode()) + ".");
        } else if (status.cluster().mode(deployment.mode()) == Mode.LIVE && now.action() == Action.SCALE_OUT) {
            // The next tick would do the same, up to a minute later.
            Optional.ofNullable(
                            reconciler.pass(Request.look(cluster(), "manual")).fault())
                    .ifPresent(fault -> console.warn(
                            "The next tick will order the nodes, since this command could not: " + fault.getMessage()));
        }
        boolean ready = runs(now, size)
                || (await && live && awaitNodes(console, () -> plan.get().decision(), size, floor.until()));
        Optional<Policy> policy = floor.raisesLimits() ? deployment.policyOf(status.cluster()) : Optional.empty();
        WarmFloor granted = policy.map(
                        read -> floor.upTo(requireNonNullElse(read.limits().overrideUpTo(), 0)))
                .orElse(floor);
        if (!granted.equals(floor)) {
            console.warn("The policy's overrideUpTo allows no more than raising " + granted.raised() + ".");
        }
        report(console, granted, size, ready, now.sizes() != null);
        return never.isPresent() || (await && !ready) ? Console.FAILURE : 0;
    }

    private void report(Console console, WarmFloor floor, int size, boolean ready, boolean seen) {
        if (json) {
            console.printJson(Json.object()
                    .put("cluster", cluster().toString())
                    .put("min", size)
                    .put("max", floor.max())
                    .put("maxOnDemand", floor.maxOnDemand())
                    .put("until", floor.until().toString())
                    .put("ready", ready));
            return;
        }
        if (floor.endsAll()) {
            console.print(cluster() + " has no warm floor now, and no raised limit.");
        }
        if (floor.min() > 0) {
            console.print(cluster() + " has a floor of " + size + " until " + floor.until() + ". The nodes are "
                    + (ready ? "running." : seen ? "not running yet." : "not known to be running."));
        }
        if (floor.raisesLimits()) {
            console.print("Raised " + floor.raised() + " for " + cluster() + " until " + floor.until()
                    + ". After that, nodes above the policy's max are drained.");
        }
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
