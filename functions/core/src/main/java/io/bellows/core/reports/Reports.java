package io.bellows.core.reports;

import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.cloud.Clusters;
import io.bellows.engine.Action;
import io.bellows.engine.Decision;
import io.bellows.engine.Reason;
import io.bellows.engine.Trouble;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the {@link Report} of each way in which a pass can end. */
public final class Reports {
    private Reports() {}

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
    public static List<String> conditions(Report report) {
        List<String> seen = report.decision().conditions();
        boolean onlyBlind = seen.contains(Trouble.BLIND.code()) && report.receipt() == null;
        return report.fault() == null || onlyBlind
                ? seen
                : Stream.concat(seen.stream(), Stream.of(Trouble.FAILING.code()))
                        .distinct()
                        .toList();
    }

    /** The same pass, with what went wrong after its decision. */
    public static Report with(Report report, Fault fault) {
        return report.withDecision(report.decision().noting(fault.getMessage())).withFault(fault);
    }

    public static Report answered(Report report, Clusters.Receipt answer) {
        Fault fault = answer.fault();
        Report answered = report.withReceipt(answer);
        if (fault == null) {
            return answered;
        }
        // A cluster that is busy with another update is no error: the next pass asks again.
        return answer.status() == Clusters.Receipt.Status.BUSY && !fault.mayPass()
                ? answered.withDecision(report.decision().noting("The resize has to wait: " + fault.getMessage()))
                : answered.withFault(fault);
    }

    /** The hold that takes the place of a resize, which is not sent because the cloud refused the last one. */
    public static Report refusedBefore(Report report, String error, Instant retryAt) {
        Decision wish = report.decision();
        Decision hold = wish.with()
                .action(Action.HOLD)
                .reason(Reason.RESIZE_FAILED)
                .targets(Map.of())
                .gracefulDecommissionTimeoutSeconds(null)
                .explanation(wish.explanation() + ", but the last call was refused; may act again at " + retryAt)
                .nextActionAt(retryAt)
                .nodes(Map.of())
                .build();
        return report.withDecision(hold)
                .withFault(new Fault(Fault.Cause.REJECTED, error))
                .withSnapshot(null)
                .withMemory(null);
    }
}
