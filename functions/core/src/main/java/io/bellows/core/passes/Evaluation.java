package io.bellows.core.passes;

import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.cloud.Description;
import io.bellows.core.reports.Report;
import io.bellows.core.reports.Request;
import io.bellows.core.state.State;
import io.bellows.engine.Decision;
import io.bellows.engine.Outcome;
import io.bellows.engine.Reason;
import io.bellows.engine.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * What was seen of a cluster, and what the engine made of it.
 *
 * @param cluster its description, with any machines that were listed meanwhile
 * @param state the cluster's state with what this look has taught. Its memory is still that from before the decision
 * @param fault why the cloud's metrics are missing, if they are
 */
public record Evaluation(
        Description cluster,
        Snapshot snapshot,
        State state,
        @Nullable Fault fault,
        Outcome outcome) {
    public Decision decision() {
        return outcome.decision();
    }

    public Report report(Request request, Mode mode) {
        String policy = request.policy() != null ? null : cluster.policyName().orElse(null);
        Fault failure = decision().reason() == Reason.RESIZE_FAILED
                ? new Fault(Fault.Cause.REJECTED, decision().explanation())
                : fault;
        return new Report(
                cluster.ref(), request.trigger(), mode, policy, decision(), null, failure, snapshot, state.memory());
    }
}
