package io.bellows.core.reports;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.json.Json;
import io.bellows.core.state.History;
import io.bellows.engine.Action;
import io.bellows.engine.Decision;
import io.bellows.engine.Memory;
import io.bellows.engine.Reason;
import io.bellows.engine.Snapshot;
import io.bellows.engine.Trouble;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The whole of one pass: what was seen, decided and done.
 *
 * @param memory what the engine was given, so that the decision can be replayed exactly
 */
@RecordBuilder
public record Report(
        ClusterRef ref,
        String trigger,
        Mode mode,
        @Nullable String policy,
        Decision decision,
        Clusters.@Nullable Receipt receipt,
        @Nullable Fault fault,
        @Nullable Snapshot snapshot,
        @Nullable Memory memory)
        implements ReportBuilder.With {
    /** The answer to a manual invoke: the decision, and what came of it. */
    public ObjectNode summary() {
        ObjectNode summary = Json.MAPPER.valueToTree(decision);
        summary.put("ref", ref.toString()).put("mode", mode.code()).put("dryRun", mode == Mode.DRY_RUN);
        conditions().forEach(summary.putArray("conditions")::add);
        if (policy != null) {
            summary.put("policy", policy);
        }
        if (receipt != null) {
            summary.put("outcome", receipt.status().code());
        }
        if (fault != null) {
            summary.put("error", fault.getMessage()).put("cause", fault.kind().code());
        }
        return summary;
    }

    /** The pass as the history keeps it. */
    public History.Entry entry() {
        return new History.Entry(
                decision,
                mode,
                policy,
                receipt == null ? null : receipt.status(),
                fault == null ? null : fault.getMessage());
    }

    /** A pass that ended before the engine was asked. */
    public static Report undecided(
            Request request, Mode mode, @Nullable String policy, Decision hold, @Nullable Fault fault) {
        return new Report(request.cluster(), request.trigger(), mode, policy, hold, null, fault, null, null);
    }

    public static Report failed(
            Request request, Mode mode, @Nullable String policy, Fault fault, String id, Instant now) {
        Reason reason = switch (fault.kind()) {
            case POLICY -> Reason.POLICY_INVALID;
            case STATE -> Reason.STATE_UNREADABLE;
            case PERMISSION, THROTTLED, UNAVAILABLE, REJECTED -> Reason.CLOUD_ERROR;
            case INTERNAL -> Reason.INTERNAL_ERROR;
        };
        Decision hold = Decision.hold(now, id, reason, fault.getMessage());
        return undecided(request, mode, policy, hold, fault);
    }

    /** The engine's conditions, and the failure of the pass itself. Metrics that cannot be read make a cluster blind, not failing. */
    public List<String> conditions() {
        List<String> seen = decision.conditions();
        boolean onlyBlind = seen.contains(Trouble.BLIND.code()) && receipt == null;
        return fault == null || onlyBlind
                ? seen
                : Stream.concat(seen.stream(), Stream.of(Trouble.FAILING.code()))
                        .distinct()
                        .toList();
    }

    /** The same pass, with what went wrong after its decision. */
    public Report failing(Fault later) {
        return withDecision(decision.noting(later.getMessage())).withFault(later);
    }

    public Report answered(Clusters.Receipt answer) {
        Fault refusal = answer.fault();
        Report answered = withReceipt(answer);
        if (refusal == null) {
            return answered;
        }
        // A cluster that is busy with another update is no error: the next pass asks again.
        return answer.status() == Clusters.Receipt.Status.BUSY && !refusal.mayPass()
                ? answered.withDecision(decision.noting("The resize has to wait: " + refusal.getMessage()))
                : answered.withFault(refusal);
    }

    /** The hold that takes the place of a resize, which is not sent because the cloud refused the last one. */
    public Report refusedBefore(String error, Instant retryAt) {
        Decision hold = decision.with()
                .action(Action.HOLD)
                .reason(Reason.RESIZE_FAILED)
                .targets(Map.of())
                .gracefulDecommissionTimeoutSeconds(null)
                .explanation(decision.explanation() + ", but the last call was refused; may act again at " + retryAt)
                .nextActionAt(retryAt)
                .nodes(Map.of())
                .build();
        return withDecision(hold)
                .withFault(new Fault(Fault.Cause.REJECTED, error))
                .withSnapshot(null)
                .withMemory(null);
    }
}
