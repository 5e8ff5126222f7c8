package io.bellows.cli.clusters;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.operator.Doctor;
import io.bellows.core.passes.Deployment;
import io.bellows.core.state.State;
import io.bellows.policy.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Whether a cluster that a deployment has watched in shadow mode can go live. */
public record Readiness(boolean ready, long watchedSeconds, long blindSeconds, List<String> findings, String summary) {
    private static final Duration LEAST_WATCHED = Duration.ofHours(24);
    private static final double MOST_BLIND = 0.05;

    /** Nothing if no deployment has watched the cluster, or if it is live already. */
    public static Optional<Readiness> of(Deployment deployment, ClusterRef ref) {
        if (deployment.store().isEmpty()) {
            return Optional.empty();
        }
        try {
            return deployment
                    .clusters()
                    .describe(ref)
                    .map(cluster -> deployment.records().state(cluster.id()))
                    .filter(state -> state.watch().since() != null
                            && state.last() != null
                            && (state.last().mode() != Mode.LIVE || state.knowsOfRival()))
                    .map(state -> judge(state, Doctor.examine(deployment, ref)));
        } catch (Fault fault) {
            return Optional.of(new Readiness(
                    false,
                    0,
                    0,
                    List.of(),
                    "It is not ready, because its state cannot be read: " + fault.getMessage() + "."));
        }
    }

    private static Readiness judge(State state, List<Doctor.Check> checks) {
        Instant since = requireNonNull(state.watch().since());
        Instant last = requireNonNullElse(state.passedAt(), since);
        Duration watched =
                Duration.ofMinutes(Math.max(0, Duration.between(since, last).toMinutes()));
        Duration blind =
                Duration.ofMinutes(Math.max(0, state.watch().blindFor(last).toMinutes()));
        // The cloud's own scaler is meant to stay attached until the moment of going live.
        Predicate<Doctor.Check> rival =
                check -> check.name().equals("rivals") && check.status() == Doctor.Status.WARNING;
        List<String> findings = checks.stream()
                .filter(check -> check.status() != Doctor.Status.OK && !rival.test(check))
                .map(check -> check.name() + ": " + check.message())
                .toList();
        List<String> reasons = new ArrayList<>();
        String lastStep = checks.stream().anyMatch(rival) ? "Detach the cloud's own autoscaler when you go live. " : "";
        if (watched.compareTo(LEAST_WATCHED) < 0) {
            reasons.add("Bellows has not yet watched it for a whole day");
        }
        if (blind.toSeconds() > MOST_BLIND * watched.toSeconds()) {
            reasons.add("Bellows was blind for more than 5% of the time");
        }
        findings.forEach(finding -> reasons.add("'bellows doctor' reports " + finding));
        return new Readiness(
                reasons.isEmpty(),
                watched.toSeconds(),
                blind.toSeconds(),
                findings,
                "Bellows has watched this cluster for " + Text.duration(watched) + ", and was blind for "
                        + Text.duration(blind) + " of that. " + lastStep + "To go live, it is "
                        + (reasons.isEmpty()
                                ? "ready."
                                : "not ready, because " + String.join("; and ", reasons) + "."));
    }
}
