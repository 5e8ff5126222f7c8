package io.bellows.core.operator;

import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.passes.Deployment;
import io.bellows.core.passes.Evaluation;
import io.bellows.core.passes.Evaluator;
import io.bellows.core.reports.Request;
import io.bellows.core.settings.Settings;
import io.bellows.core.sources.WorkSource;
import io.bellows.core.state.History;
import io.bellows.core.state.State;
import io.bellows.engine.Decision;
import io.bellows.engine.Memory;
import io.bellows.engine.Reason;
import io.bellows.engine.Snapshot;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.protection.Guards;
import io.bellows.engine.readings.SourceState;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.engine.work.DataQuality;
import io.bellows.policy.Coded;
import io.bellows.policy.Policy;
import io.bellows.policy.Text;
import io.bellows.policy.read.Reading;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks everything that scaling a cluster depends on, and changes nothing. */
public final class Doctor {
    /** An error stops Bellows from scaling the cluster; a warning puts its jobs or its bill at risk. */
    public enum Status implements Coded {
        OK,
        WARNING,
        ERROR
    }

    /** One thing that was checked. */
    public record Check(
            String name,
            Status status,
            String message,
            @Nullable String fix) {}

    private static final Set<Reason> BLOCKING =
            Set.of(Reason.NO_MANAGED_POOLS, Reason.NODE_SIZE_UNKNOWN, Reason.CLUSTER_UNAVAILABLE, Reason.RESIZE_STUCK);

    private final Deployment deployment;
    private final List<Check> checks = new ArrayList<>();

    private Doctor(Deployment deployment) {
        this.deployment = deployment;
    }

    public static List<Check> examine(Deployment deployment, ClusterRef ref) {
        Doctor doctor = new Doctor(deployment);
        String fix = "Check its name, and the account, project and region";
        doctor.attempt("credentials", () -> deployment.clusters().describe(ref))
                .ifPresent(found -> found.ifPresentOrElse(
                        doctor::check,
                        () -> doctor.error("credentials", "the cluster does not exist, or has ended", fix)));
        return doctor.checks;
    }

    private void check(Description found) {
        ok("credentials", "the cluster can be described");
        State state = state(found).orElse(State.BLANK);
        Optional<Policy> policy = policy(found);

        Supplier<Description> inspection =
                () -> policy.map(read -> new Evaluator(deployment).inspect(found, read, state))
                        .orElseGet(() -> deployment.clusters().inspect(found, Clusters.Interest.POOLS_ONLY));
        attempt("pools", inspection).ifPresent(cluster -> {
            rivals(cluster);
            Optional<Snapshot> seen = policy.map(read -> dryRun(cluster, read, state));
            boolean readsYarn =
                    seen.filter(snapshot -> snapshot.nodes() != null).isPresent();
            policy.ifPresent(read -> checks.addAll(DrainCheck.of(cluster, read, readsYarn)));
            if (policy.isEmpty()) {
                for (String engine : cluster.cluster().engines()) {
                    String why = "the cluster has " + engine + ", whose work Bellows cannot see";
                    warn("engines", why, "See 'unseen-work' in docs/reasons.md");
                }
            }
            List<RiskySetting> risks = RiskySetting.of(cluster, readsYarn);
            risks.forEach(risk -> warn("settings", risk.message(), risk.fix()));
            if (risks.isEmpty()) {
                ok("settings", "no risky YARN or Spark setting was found");
            }
        });
    }

    private Optional<State> state(Description cluster) {
        Optional<String> misplaced = deployment.store().isEmpty()
                ? Optional.of(Settings.STATE + " is not set here, so the store was not checked")
                : deployment.whyNotShared();
        if (misplaced.isPresent()) {
            warn("state", misplaced.get(), "Set it as the function has it");
            return Optional.empty();
        }
        Optional<State> state = attempt("state", () -> deployment.records().state(cluster.id()));
        state.ifPresent(this::lastPass);
        state.flatMap(read -> read.pauseAt(deployment.now()))
                .ifPresent(pause -> warn(
                        "state", pause.why() + ", until " + pause.until(), "Run 'bellows resume' to end that sooner"));
        return state;
    }

    private void lastPass(State state) {
        History.Entry last = state.last();
        Optional<String> silence = state.silence(deployment.now());
        String fix = "Check the tick and the function's log";
        if (last == null) {
            warn("state", "the store can be read, but no pass has visited this cluster", fix);
        } else if (silence.isPresent()) {
            error("state", silence.get(), fix);
        } else if (last.error() != null) {
            warn("state", "the last pass reported: " + last.error(), fix);
        } else {
            ok("state", "the last change of decision was at " + last.decision().time());
        }
    }

    private Optional<Policy> policy(Description cluster) {
        if (cluster.policyName().isEmpty()) {
            error("policy", "the cluster has not opted in", "Tag or label it " + Description.POLICY_TAG + "=NAME");
            return Optional.empty();
        }
        if (cluster.pausedByTag()) {
            String why = "the cluster is tagged " + Description.MODE_TAG + "=paused";
            warn("policy", why, "Remove the tag to scale it again");
        }
        String name = cluster.policyName().get();
        Optional<Reading> reading =
                attempt("policy", () -> deployment.policies().reading(name));
        reading.ifPresent(read -> {
            ok("policy", Text.quote(name) + " is a valid " + read.format());
            read.findings().forEach(finding -> warn("policy", finding.message(), finding.fix()));
        });
        return reading.flatMap(Reading::policy);
    }

    private void rivals(Description cluster) {
        attempt("rivals", () -> deployment.clusters().anyRival(cluster))
                .map(rival -> rival.map(name -> name + " scales this cluster, so Bellows only observes"))
                .ifPresent(rival ->
                        judge("rivals", rival, "Detach it when you go live", "no native autoscaler is attached"));
    }

    private Snapshot dryRun(Description cluster, Policy policy, State state) {
        Request request = Request.dryRun(cluster.ref(), policy, Map.of());
        Evaluation seen = new Evaluator(deployment).evaluate(cluster, policy, state, request, deployment.now());
        Situation afresh = Situation.of(policy, seen.snapshot(), List.of());
        metrics(afresh, seen);
        deployment.workSources().stream()
                .filter(source -> !Set.of(SourceState.OFF, SourceState.ABSENT)
                        .contains(seen.snapshot().sources().get(source.source().code())))
                .forEach(source -> work(source, seen.snapshot()));
        Optional.ofNullable(seen.snapshot().trino()).ifPresent(trino -> trinoWorkers(cluster, trino));
        new Guards(afresh, Memory.empty())
                .standing()
                .forEach(why -> warn("shrinking", why, "Until then, Bellows removes no node"));
        afresh.health()
                .finding()
                .ifPresent(sick -> warn(
                        "nodes", sick, "Run 'yarn node -list -all' on the master; a full disk is the usual cause"));
        Decision decision = seen.decision();
        if (BLOCKING.contains(decision.reason())) {
            error("pools", decision.explanation(), "See '" + decision.reason().code() + "' in docs/reasons.md");
        } else {
            ok("pools", "the policy finds pools that it can resize");
        }
        return seen.snapshot();
    }

    private void trinoWorkers(Description cluster, TrinoLoad trino) {
        Optional<TrinoLoad.Worker> worker =
                trino.workers().stream().filter(TrinoLoad.Worker::answers).findFirst();
        if (worker.isEmpty() || trino.doubt().isPresent()) {
            warn(
                    "trino",
                    trino.doubt().orElse("no worker answers, so draining is untested"),
                    "Open Trino's port on every worker to the function's network, and run doctor while a worker runs");
            return;
        }
        try {
            deployment.drainer().checkAccess(cluster, worker.get().address());
            ok("trino", "its workers answer, and let Bellows drain them");
        } catch (IOException refused) {
            String why = "the worker " + worker.get().id() + " would not drain: " + refused.getMessage();
            error("trino", why, "Add that rule on every node, and restart Trino there");
        }
    }

    private void metrics(Situation afresh, Evaluation seen) {
        if (seen.fault() != null) {
            report("metrics", seen.fault());
            return;
        }
        String fix = "Check the metric's name and dimensions; a new cluster needs a few minutes";
        judge(
                "metrics",
                new DataQuality(afresh, Memory.empty()).doubt(),
                fix,
                "every series that the policy reads is fresh");
    }

    private void work(WorkSource source, Snapshot snapshot) {
        String title = source.source().title;
        Optional<String> note =
                snapshot.notes().stream().filter(one -> one.startsWith(title)).findFirst();
        judge(source.source().code(), note.or(() -> source.untested(snapshot)), source.advice(), title + " answers");
    }

    private <T> Optional<T> attempt(String name, Supplier<T> read) {
        try {
            return Optional.of(read.get());
        } catch (Fault fault) {
            report(name, fault);
            return Optional.empty();
        }
    }

    private void report(String name, Fault fault) {
        String fix = switch (fault.kind()) {
            case PERMISSION -> "Sign in, or grant the permission";
            case POLICY -> "Run 'bellows validate' on the file, and store it under the name in the tag";
            case STATE -> "Run 'bellows reset', or upgrade Bellows if a newer release wrote the state";
            case THROTTLED, UNAVAILABLE, REJECTED, INTERNAL -> "Check the settings and the network, then try again";
        };
        error(name, fault.getMessage(), fix);
    }

    private void judge(String name, Optional<String> problem, String fix, String otherwise) {
        problem.ifPresentOrElse(why -> warn(name, why, fix), () -> ok(name, otherwise));
    }

    private void ok(String name, String message) {
        checks.add(new Check(name, Status.OK, message, null));
    }

    private void warn(String name, String message, String fix) {
        checks.add(new Check(name, Status.WARNING, message, fix));
    }

    private void error(String name, String message, String fix) {
        checks.add(new Check(name, Status.ERROR, message, fix));
    }
}
