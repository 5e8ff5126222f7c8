package io.bellows.cli.clusters;

import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.cloud.Description;
import io.bellows.core.operator.Doctor;
import io.bellows.core.passes.Deployment;
import io.bellows.core.state.History;
import io.bellows.core.state.Jobs;
import io.bellows.core.state.State;
import io.bellows.core.state.Watched;
import io.bellows.engine.Cloud;
import io.bellows.engine.Reason;
import io.bellows.policy.Text;
import java.time.Duration;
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
            Optional<Description> live = deployment.clusters().describe(ref);
            Optional<String> id = live.map(Description::id)
                    .or(() -> ref.cloud() == Cloud.EMR
                            ? Optional.of(ref.name())
                            : deployment.records().jobs.latest(ref.name()).map(Jobs.Run::id));
            return id.filter(known -> onlyWatched(deployment.records().state(known)))
                    .map(known -> judge(
                            deployment.records().watched(known),
                            live.isPresent() ? Doctor.examine(deployment, ref) : List.of()));
        } catch (Fault fault) {
            return Optional.of(new Readiness(
                    false,
                    0,
                    0,
                    List.of(),
                    "It is not ready, because its state cannot be read: " + fault.getMessage() + "."));
        }
    }

    private static boolean onlyWatched(State state) {
        History.Entry last = state.last();
        return last != null && (last.mode() != Mode.LIVE || last.decision().reason() == Reason.NATIVE_AUTOSCALER);
    }

    private static Readiness judge(Watched time, List<Doctor.Check> checks) {
        Duration watched = Duration.ofMinutes(time.seconds() / 60);
        Duration blind = Duration.ofMinutes(time.blindSeconds() / 60);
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
                "Bellows has watched this cluster, with any other runs of its job, for " + Text.duration(watched)
                        + ", and was blind for "
                        + Text.duration(blind) + " of that. " + lastStep + "To go live, it is "
                        + (reasons.isEmpty()
                                ? "ready."
                                : "not ready, because " + String.join("; and ", reasons) + "."));
    }
}
