package io.bellows.core.passes;

import io.bellows.core.Fault;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.Shortages;
import io.bellows.core.reports.Report;
import io.bellows.core.state.State;
import io.bellows.engine.Action;
import io.bellows.engine.Decision;
import io.bellows.engine.Memory;
import io.bellows.engine.Outcome;
import io.bellows.engine.readings.Shortage;
import io.bellows.policy.Policy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The one call to the cloud that a pass may make.
 *
 * @param observed the state to go back to if the call is refused
 */
record Resize(String id, Deployment deployment, Description cluster, Policy policy, Outcome outcome, State observed)
        implements Effect {
    /** A call must have time to arrive before its lease runs out. */
    private static final Duration LEASE_MARGIN = Duration.ofMinutes(2);

    /** The description is from before the call. A tick that judged by it could take the resize for finished. */
    @Override
    public State plan(State before) {
        return before.withSeen(null).remembering(outcome.memory(), new State.Call(id, null));
    }

    @Override
    public Done perform(State saved, Report report) {
        Decision decision = outcome.decision();
        Clusters.Receipt receipt = send(decision);
        State answered = switch (receipt.status()) {
            case ACCEPTED -> accepted(saved, receipt);
            case BUSY -> refused(outcome.memoryWithoutCall(), receipt);
            case REJECTED -> refused(outcome.memoryAfterRefusal(), receipt);
            case UNKNOWN -> saved;
        };
        // Workers whose drain is no longer wanted go back to work now, since growth may be what this call is for.
        Done recalled = new WorkerDrains(deployment, cluster, null, List.of()).perform(answered, report);
        return new Done(Optional.of(unused -> recalled.after(answered)), report.answered(receipt));
    }

    private State accepted(State saved, Clusters.Receipt receipt) {
        State.Seen seen = observed.seen();
        return saved.remembering(outcome.memory().accepted(), new State.Call(id, receipt.operation()))
                .withSeen(
                        seen == null ? null : seen.supposing(outcome.decision().targets()));
    }

    private State refused(Memory memory, Clusters.Receipt receipt) {
        Decision decision = outcome.decision();
        List<Shortage> shortages = Shortages.ofRefusal(
                String.valueOf(receipt.fault()), decision.targets(), cluster.pools(), decision.time());
        return observed.remembering(memory, observed.call())
                .withLearnt(observed.learnt().plus(shortages));
    }

    private Clusters.Receipt send(Decision decision) {
        Instant leaseEnd = outcome.memory().inFlight().orElseThrow().leaseEnd();
        if (deployment.now().plus(LEASE_MARGIN).isAfter(leaseEnd)) {
            return Clusters.Receipt.busy(
                    new Fault(Fault.Cause.UNAVAILABLE, "the pass took too long to act on what it saw"));
        }
        Optional<Fault> brake = brake();
        if (brake.isPresent()) {
            return Clusters.Receipt.busy(brake.get());
        }
        boolean cancels = decision.action() == Action.CANCEL_DRAIN;
        Clusters.Order order = new Clusters.Order(
                id, cancels, decision.targets(), outcome.drainTimeout(), decision.nodes(), policy.orderTimeout());
        return deployment.clusters().resize(cluster, order);
    }

    /** The pause of one cluster makes the save of the intent fail. That of all clusters is another document, so it is read again. */
    private Optional<Fault> brake() {
        try {
            return deployment
                    .records()
                    .pauseOfAll(deployment.now())
                    .map(pause -> new Fault(Fault.Cause.REJECTED, pause.why()));
        } catch (Fault unreadable) {
            return Optional.of(unreadable);
        }
    }
}
