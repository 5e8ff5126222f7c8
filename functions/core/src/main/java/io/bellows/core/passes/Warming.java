package io.bellows.core.passes;

import static java.util.Objects.requireNonNullElse;

import io.bellows.core.BadInput;
import io.bellows.core.Fault;
import io.bellows.core.cloud.Description;
import io.bellows.core.reports.Report;
import io.bellows.core.state.ClusterRecords;
import io.bellows.engine.Decision;
import io.bellows.engine.Reason;
import io.bellows.engine.readings.WarmFloor;
import io.bellows.policy.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Floors and raised limits, which an operator sets and which expire. */
public final class Warming {
    private static final Set<Reason> HOPELESS = Set.of(
            Reason.CLUSTER_GONE,
            Reason.NOT_OPTED_IN,
            Reason.OVERRIDE_REFUSED,
            Reason.POLICY_INVALID,
            Reason.NO_MANAGED_POOLS,
            Reason.NODE_SIZE_UNKNOWN);

    private Warming() {}

    public static WarmFloor floor(
            @Nullable Integer min,
            @Nullable Integer max,
            @Nullable Integer maxOnDemand,
            Duration length,
            Author author,
            Instant now) {
        if (min == null && max == null && maxOnDemand == null) {
            throw new BadInput("warming needs a min, a max or a max of on-demand capacity");
        }
        if (IntStream.of(requireNonNullElse(min, 0), requireNonNullElse(max, 0), requireNonNullElse(maxOnDemand, 0))
                        .anyMatch(size -> size < 0)
                || length.isZero()
                || length.compareTo(WarmFloor.LONGEST) > 0) {
            throw new BadInput(
                    "a warm floor needs sizes from 0 up, and lasts from 1s to 24h; for longer, give the policy a schedule");
        }
        return new WarmFloor(requireNonNullElse(min, 0), max, maxOnDemand, now.plus(length), author.signature());
    }

    /** Why the cluster's policy does not let its limits be raised, if that is asked for. */
    public static Optional<String> refusal(Deployment deployment, Description cluster, WarmFloor floor) {
        boolean refused = floor.raisesLimits()
                && deployment
                        .policyOf(cluster)
                        .filter(policy -> policy.limits().overrideUpTo() == null)
                        .isPresent();
        if (!refused) {
            return Optional.empty();
        }
        String fix = "add 'overrideUpTo: N' to it, with the largest size that an operator may allow";
        return cluster.policyName()
                .map(name -> "the policy " + Text.quote(name) + " does not let its limits be raised; " + fix);
    }

    /** Why no later pass will carry out what this one was asked for, unless a person steps in. A pause or shadow mode is no such reason. */
    public static Optional<String> whyNever(Report report) {
        Fault fault = report.fault();
        boolean failed = fault != null && !fault.mayPass() && (report.snapshot() == null || report.receipt() != null);
        return fault != null && failed
                ? Optional.of(fault.getMessage())
                : Optional.of(report.decision())
                        .filter(decision -> HOPELESS.contains(decision.reason()))
                        .map(Decision::explanation);
    }

    public static void store(Deployment deployment, Description cluster, WarmFloor floor) {
        ClusterRecords records = deployment.records();
        records.states.update(
                cluster.id(),
                state -> state.withWatch(state.watch().warmed(floor, deployment.now())),
                deployment.now());
        List<String> asked = new ArrayList<>();
        if (floor.min() > 0) {
            asked.add("for a warm floor of " + floor.min());
        }
        if (floor.raisesLimits()) {
            asked.add("to raise " + floor.raised());
        }
        String what = floor.endsAll()
                ? "an operator ended the warm floors and raised limits"
                : "an operator asked " + String.join(", and ", asked) + " until " + floor.until();
        records.note(cluster.id(), Reason.WARMED, what + floor.why(), deployment.now());
    }
}
