package io.bellows.cli.clusters;

import static java.util.Objects.requireNonNull;

import io.bellows.cli.console.Console;
import io.bellows.cli.console.Decisions;
import io.bellows.cli.policies.PolicyOptions;
import io.bellows.cli.sites.ClusterCommand;
import io.bellows.core.BadInput;
import io.bellows.core.passes.Deployment;
import io.bellows.core.passes.Reconciler;
import io.bellows.core.reports.Report;
import io.bellows.core.reports.Request;
import io.bellows.engine.Engine;
import io.bellows.engine.Reason;
import io.bellows.policy.Policy;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "plan",
        description = "Show what Bellows would do to a cluster now. Changes nothing.",
        footer = {
            "  bellows plan emr:j-1K48XXXXXXHCB",
            "  bellows plan dataproc:acme/us-central1/etl --policy policy.yaml --metric MemoryPendingMB=500000"
        })
public final class PlanCommand extends ClusterCommand {
    @Option(
            names = "--policy",
            paramLabel = "FILE",
            description = "Try this policy instead of the one that the cluster's tag names.")
    private @Nullable String file;

    @Option(
            names = "--metric",
            paramLabel = "NAME=VALUE",
            description = "Assume this value instead of the measured one.")
    private Map<String, Double> whatIf = new LinkedHashMap<>();

    @Mixin
    private PolicyOptions policies = new PolicyOptions();

    @Option(
            names = "--at",
            paramLabel = "TIME",
            description = "Decide as if the present load were met at this time, to try a schedule.")
    private @Nullable String at;

    @Override
    protected int runOnCluster(Console console) throws IOException {
        if (!whatIf.values().stream().allMatch(Double::isFinite)) {
            throw new BadInput("--metric needs a finite number");
        }
        Policy policy = file == null ? null : policies.policy(console, file);
        Optional<Instant> then = Optional.ofNullable(at).map(written -> Console.time("--at", written));
        Deployment deployment = deployment(console);
        Report now = new Reconciler(deployment).pass(Request.dryRun(cluster(), policy, whatIf));
        Report report = now;
        if (then.isPresent() && now.snapshot() != null) {
            Policy used = policy != null
                    ? policy
                    : deployment
                            .policies()
                            .reading(requireNonNull(now.policy()))
                            .orElseThrow();
            report = now.withDecision(Engine.decideAt(then.get(), used, now.snapshot(), requireNonNull(now.memory())));
        }
        show(console, report.summary(), Decisions.pass(report.summary()));
        if (report.decision().reason() == Reason.NOT_OPTED_IN) {
            console.warn("Pass --policy FILE to try a policy on it.");
        }
        if (report.decision().reason() == Reason.POLICY_INVALID) {
            return Console.BAD_INPUT;
        }
        return report.fault() != null || report.decision().reason() == Reason.CLUSTER_GONE ? Console.FAILURE : 0;
    }
}
