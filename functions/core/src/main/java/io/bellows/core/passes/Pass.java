package io.bellows.core.passes;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.Shortages;
import io.bellows.core.reports.Report;
import io.bellows.core.reports.Reports;
import io.bellows.core.reports.Request;
import io.bellows.core.state.ClusterRecords;
import io.bellows.core.state.State;
import io.bellows.core.state.Watch;
import io.bellows.core.store.Repository;
import io.bellows.engine.Action;
import io.bellows.engine.Cluster;
import io.bellows.engine.Decision;
import io.bellows.engine.InFlight;
import io.bellows.engine.Outcome;
import io.bellows.engine.Reason;
import io.bellows.engine.Shortage;
import io.bellows.engine.internal.trino.TrinoLoad;
import io.bellows.policy.Policy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One pass over one cluster: read state, read pools, read metrics, decide, save the intent, resize. */
public final class Pass {
    /** A call must have time to arrive before its lease runs out. */
    private static final Duration LEASE_MARGIN = Duration.ofMinutes(2);

    private final Deployment deployment;
    private final ClusterRecords records;
    private final Request request;
    private final Mode mode;
    private final Repository.Held<State> held;
    private final State state;
    private Description cluster;

    public Pass(Deployment deployment, ClusterRecords records, Request request, Description found, Mode mode) {
        this.deployment = deployment;
        this.records = records;
        this.request = request;
        cluster = found;
        this.mode = mode;
        held = records.states.load(found.id());
        Watch watch = held.value().watch().withName(found.name());
        // A real warm floor has been stored already. A dry run only supposes it.
        state = held.value()
                .withWatch(
                        request.warm() != null && request.dryRun()
                                ? watch.warmed(request.warm(), deployment.now())
                                : watch);
    }

    /** Nothing if another pass wrote the state first. */
    public Optional<Report> run() {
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
        Evaluation seen = evaluator.evaluate(
                cluster, policy, state.withLearnt(state.learnt().plus(shortages(now))), request, now);
        // Asking about a rival costs a call, so it waits until the answer could matter.
        boolean askForRival = seen.decision().acts() || request.dryRun() || state.knowsOfRival();
        if (askForRival && findsRival()) {
            seen = evaluator.underRival(requireNonNull(cluster.cluster().nativeAutoscaler()), seen, policy);
        }
        Outcome outcome = seen.outcome();
        Report report = Reports.decided(request, mode, cluster, seen, state.memory());
        // These sizes may be from just before another pass's call.
        // A tick that trusted them would think that the call never came.
        boolean inDoubt = outcome.decision().reason() == Reason.RESIZE_UNCONFIRMED;
        State observed = seen.state().withSeen(inDoubt ? null : remembered(askForRival));
        if (mode == Mode.LIVE && outcome.decision().acts()) {
            return act(policy, observed, outcome, report);
        }
        State next =
                observed.remembering(mode == Mode.LIVE ? outcome.memory() : outcome.memoryWithoutCall(), state.call());
        return request.dryRun()
                        || (next.memory().drainingWorkers().isEmpty()
                                && next.watch().drained().isEmpty())
                ? conclude(next, report)
                : drainWorkers(next, report, seen.snapshot().trino());
    }

    /** The workers are noted before they are asked, as an intent is saved before its call. */
    private Optional<Report> drainWorkers(State next, Report report, @Nullable TrinoLoad trino) {
        WorkerDrains drains = new WorkerDrains(deployment);
        List<String> wanted = next.memory().drainingWorkers();
        Watch noted = next.watch().withDrained(drains.noting(next.watch().drained(), wanted, trino));
        return held.save(next.withWatch(noted), deployment.now()).map(saved -> {
            WorkerDrains.Result result = drains.enforce(cluster, noted.drained(), wanted, trino);
            Report answered =
                    result.fault().map(fault -> Reports.with(report, fault)).orElse(report);
            records.concludeCall(saved, next.withWatch(noted.withDrained(result.asked())), answered);
            return answered;
        });
    }

    /** What the event, or the failure of the last operation, says that the cloud cannot deliver. */
    private List<Shortage> shortages(Instant now) {
        Cluster.Operation operation = cluster.cluster().operation();
        if (operation != null && operation.failure() != null) {
            Map<String, Integer> targets =
                    state.memory().inFlight().map(InFlight::targets).orElse(Map.of());
            return Shortages.ofRefusal(operation.failure(), targets, cluster.pools(), now);
        }
        return request.shortage() == null ? List.of() : Shortages.of(request.shortage(), cluster.pools());
    }

    private Optional<Report> act(Policy policy, State observed, Outcome outcome, Report report) {
        Decision decision = outcome.decision();
        String id = UUID.randomUUID().toString();
        // The description is from before the call. A tick that judged by it could take the resize for finished.
        State calling = observed.withSeen(null);
        State intending = calling.remembering(outcome.memory(), new State.Call(id, null));
        return held.save(intending, decision.time()).map(saved -> {
            Clusters.Receipt receipt = send(id, policy, outcome);
            State after = switch (receipt.status()) {
                case ACCEPTED ->
                    calling.remembering(outcome.memory().accepted(), new State.Call(id, receipt.operation()));
                case BUSY, REJECTED ->
                    observed.remembering(outcome.memoryWithoutCall(), observed.call())
                            .withLearnt(observed.learnt()
                                    .plus(Shortages.ofRefusal(
                                            String.valueOf(receipt.fault()),
                                            decision.targets(),
                                            cluster.pools(),
                                            decision.time())));
                case UNKNOWN -> intending;
            };
            Report answered = Reports.answered(report, receipt);
            // Workers whose drain is no longer wanted go back to work now, since growth may be what this call is for.
            Map<String, WorkerDrains.Asked> drained = after.watch().drained();
            if (!drained.isEmpty()) {
                after = after.withWatch(after.watch()
                        .withDrained(new WorkerDrains(deployment)
                                .enforce(cluster, drained, after.memory().drainingWorkers(), null)
                                .asked()));
            }
            records.concludeCall(saved, after, answered);
            return answered;
        });
    }

    private Clusters.Receipt send(String id, Policy policy, Outcome outcome) {
        Decision decision = outcome.decision();
        Instant leaseEnd = outcome.memory().inFlight().orElseThrow().leaseEnd();
        if (deployment.now().plus(LEASE_MARGIN).isAfter(leaseEnd)) {
            return Clusters.Receipt.busy(
                    new Fault(Fault.Cause.UNAVAILABLE, "the pass took too long to act on what it saw"));
        }
        boolean cancels = decision.action() == Action.CANCEL_DRAIN;
        Clusters.Order order = new Clusters.Order(
                id, cancels, decision.targets(), outcome.drainTimeout(), decision.nodes(), policy.orderTimeout());
        return deployment.clusters().resize(cluster, order);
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
        return conclude(state.withSeen(remembered(false)), Reports.undecided(request, mode, policyName(), hold, fault));
    }

    private Optional<Report> conclude(State next, Report report) {
        return request.dryRun() || records.conclude(held, next, report) ? Optional.of(report) : Optional.empty();
    }

    private String policyName() {
        return cluster.policyName().orElseThrow();
    }

    private State.@Nullable Seen remembered(boolean rivalChecked) {
        // The machines are kept once, with what is learnt.
        Description brief = cluster.withMachines(Map.of());
        return deployment.clusters().rationed() ? new State.Seen(brief, deployment.now(), rivalChecked) : null;
    }
}
