package io.bellows.core.passes;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.Shortages;
import io.bellows.core.reports.Report;
import io.bellows.core.reports.Request;
import io.bellows.core.state.ClusterRecords;
import io.bellows.core.state.Jobs;
import io.bellows.core.state.State;
import io.bellows.core.state.Watch;
import io.bellows.core.store.Repository;
import io.bellows.engine.Cluster;
import io.bellows.engine.Decision;
import io.bellows.engine.Outcome;
import io.bellows.engine.Reason;
import io.bellows.engine.readings.Shortage;
import io.bellows.policy.Policy;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One pass over one cluster: read state, read pools, read metrics, decide, save the intent, resize. */
final class Pass {
    private final Deployment deployment;
    private final Commit commit;
    private final Request request;
    private final Mode mode;
    private final Repository.Held<State> held;
    private State state;
    private Description cluster;

    Pass(Commit commit, Request request, Description found, Mode mode) {
        this.deployment = commit.deployment();
        this.commit = commit;
        this.request = request;
        cluster = found;
        this.mode = mode;
        held = commit.records().states.load(found.id());
        State stored = held.value().fromTheFuture(deployment.now())
                ? held.value().withoutTimes(deployment.now())
                : held.value();
        Watch watch = stored.watch()
                .withName(found.name())
                .withSince(requireNonNullElse(stored.watch().since(), deployment.now()));
        // A real warm floor has been stored already. A dry run only supposes it.
        state = stored.withWatch(
                request.warm() != null && request.dryRun() ? watch.warmed(request.warm(), deployment.now()) : watch);
    }

    /** Nothing if another pass wrote the state first. */
    Optional<Report> run() {
        Policy policy;
        try {
            policy = requireNonNullElseGet(
                    request.policy(),
                    () -> deployment.policies().reading(policyName()).orElseThrow());
        } catch (Fault fault) {
            return withoutPolicy(fault);
        }
        Instant now = deployment.now();
        Evaluator evaluator = new Evaluator(deployment);
        cluster = evaluator.inspect(cluster, policy, state);
        if (!cluster.job().equals(state.watch().job()) && deployment.store().isPresent()) {
            commit.quietly(this::joinJob);
        }
        Evaluation seen = evaluator.evaluate(
                cluster, policy, state.withLearnt(state.learnt().plus(shortages(now))), request, now);
        cluster = seen.cluster();
        // Asking about a rival costs a call, so it waits until the answer could matter.
        boolean askForRival = seen.decision().acts() || mode != Mode.LIVE || state.knowsOfRival();
        if (askForRival && findsRival()) {
            seen = evaluator.underRival(requireNonNull(cluster.cluster().nativeAutoscaler()), seen, policy);
        }
        Outcome outcome = seen.outcome();
        Report report = seen.report(request, mode);
        if (held.value().fromTheFuture(now)) {
            report = report.withDecision(report.decision()
                    .noting("The last pass was dated " + held.value().passedAt()
                            + ", in the future, so the times that it stored are discarded"));
        }
        // These sizes may be from just before another pass's call.
        // A tick that trusted them would think that the call never came.
        boolean inDoubt = outcome.decision().reason() == Reason.RESIZE_UNCONFIRMED;
        State observed = seen.state().withSeen(inDoubt ? null : remembered(askForRival));
        if (mode == Mode.LIVE && outcome.decision().acts()) {
            Resize resize = new Resize(UUID.randomUUID().toString(), deployment, cluster, policy, outcome, observed);
            return commit.carryOut(held, observed, resize, report);
        }
        State next =
                observed.remembering(mode == Mode.LIVE ? outcome.memory() : outcome.memoryWithoutCall(), state.call());
        List<String> strays = mode == Mode.LIVE ? outcome.strayWorkers() : List.of();
        boolean callsWorkers = !request.dryRun() && (WorkerDrains.hasWork(next) || !strays.isEmpty());
        WorkerDrains drains =
                new WorkerDrains(deployment, cluster, seen.snapshot().trino(), strays);
        return callsWorkers ? commit.carryOut(held, next, drains, report) : conclude(next, report);
    }

    /** A new cluster starts from what the last run of its job has learnt, and is filed as the next. */
    private void joinJob() {
        ClusterRecords records = commit.records();
        Jobs.Run run = Jobs.Run.of(cluster);
        records.jobs.runsOf(run.job()).stream()
                .filter(other -> !other.id().equals(run.id())
                        && state.memory().resizes().requested().isEmpty())
                .reduce((older, newer) -> newer)
                .ifPresent(earlier -> commit.quietly(() -> state = state.withMemory(state.memory()
                        .inheriting(
                                records.state(earlier.id()).memory(),
                                earlier.instanceTypes().equals(run.instanceTypes())))));
        if (!request.dryRun()) {
            records.jobs.add(run, deployment.now());
            state = state.withWatch(state.watch().withJob(run.job()));
        }
    }

    /** What the event, or the failure of the last operation, says that the cloud cannot deliver. */
    private List<Shortage> shortages(Instant now) {
        Cluster.Operation operation = cluster.cluster().operation();
        if (operation != null && operation.failure() != null) {
            return Shortages.ofRefusal(operation.failure(), state.memory().targetsInFlight(), cluster.pools(), now);
        }
        return request.shortage() == null ? List.of() : Shortages.of(request.shortage(), cluster.pools());
    }

    private boolean findsRival() {
        Optional<String> rival = cluster.cluster().nativeAutoscaler() == null
                ? deployment.clusters().rival(cluster)
                : Optional.empty();
        rival.ifPresent(name -> cluster = cluster.withCluster(cluster.cluster().withNativeAutoscaler(name)));
        return rival.isPresent();
    }

    private Optional<Report> withoutPolicy(Fault fault) {
        if (fault.kind() != Fault.Cause.POLICY) {
            throw fault;
        }
        Decision hold = Decision.hold(deployment.now(), cluster.id(), Reason.POLICY_INVALID, fault.getMessage());
        return conclude(state.withSeen(remembered(false)), Report.undecided(request, mode, policyName(), hold, fault));
    }

    private Optional<Report> conclude(State next, Report report) {
        return request.dryRun() || commit.conclude(held, next, report) ? Optional.of(report) : Optional.empty();
    }

    private String policyName() {
        return cluster.policyName().orElseThrow();
    }

    private State.@Nullable Seen remembered(boolean rivalChecked) {
        // The machines are kept once, with what is learnt.
        Description brief = cluster.withMachines(Map.of());
        return deployment.clusters().rationed() ? State.Seen.of(brief, deployment.now(), rivalChecked) : null;
    }
}
