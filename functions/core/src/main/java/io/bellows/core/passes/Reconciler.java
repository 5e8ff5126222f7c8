package io.bellows.core.passes;

import static java.util.stream.Collectors.joining;

import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.cloud.Description;
import io.bellows.core.reports.Report;
import io.bellows.core.reports.Request;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Decision;
import io.bellows.engine.Reason;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks at one cluster when asked, and logs what came of it. The work itself is a {@link Pass}. */
public final class Reconciler {
    private static final int ATTEMPTS_TO_KEEP_POINTS = 3;

    private final Deployment deployment;
    private final Commit commit;

    /** Whether each pass will know of all those before it. */
    private final boolean remembers;

    public Reconciler(Deployment deployment) {
        this(deployment, deployment.store().isPresent());
    }

    private Reconciler(Deployment deployment, boolean remembers) {
        this.deployment = deployment;
        this.commit = new Commit(deployment, deployment.records());
        this.remembers = remembers;
    }

    /** For a simulation, where every pass is made by this one reconciler. It may then resize without a store. */
    public static Reconciler alone(Deployment deployment) {
        return new Reconciler(deployment, true);
    }

    /** A failure becomes part of the report, so that one cluster never stops another. */
    public Report pass(Request request) {
        Report report = attempt(request);
        // A pass that loses a race is normally done, but published points exist nowhere else.
        int attempts = request.published().isEmpty() ? 1 : ATTEMPTS_TO_KEEP_POINTS;
        while (--attempts > 0 && report.decision().reason() == Reason.CONCURRENT_PASS) {
            report = attempt(request);
        }
        deployment.log().decision(report);
        return report;
    }

    /** What a pass that never reaches the engine must still see to. */
    private Report tidied(Request request, Optional<Description> found, Report report) {
        if (!request.dryRun() && (report.fault() == null || report.fault().kind() != Fault.Cause.STATE)) {
            commit.quietly(() -> {
                found.ifPresent(
                        cluster -> new WorkerDrains(deployment, cluster, null, List.of()).recallAll(commit, report));
                if (report.fault() == null) {
                    commit.retire(report);
                }
            });
        }
        return report;
    }

    private Report attempt(Request request) {
        Optional<Description> found = Optional.empty();
        try {
            found = deployment
                    .clusters()
                    .describe(request.cluster())
                    .filter(cluster -> request.id() == null || cluster.id().equals(request.id()));
            if (found.isEmpty()) {
                Report gone = hold(request, Reason.CLUSTER_GONE, "the cluster does not exist, or has ended", null);
                return tidied(request, found, gone);
            }
            if (found.get().policyName().isEmpty() && request.policy() == null) {
                String why = "the cluster has no bellows-policy tag or label";
                Decision hold = Decision.hold(deployment.now(), found.get().id(), Reason.NOT_OPTED_IN, why);
                return tidied(request, found, Report.undecided(request, modeOf(request), null, hold, null));
            }
            Mode mode = request.dryRun() ? Mode.DRY_RUN : found.get().mode(deployment.mode());
            if (mode == Mode.LIVE && !remembers) {
                throw new Fault(
                        Fault.Cause.STATE, Settings.STATE + " must be set in live mode, for cooldowns and leases");
            }
            Optional<String> refusal = request.warm() == null
                    ? Optional.empty()
                    : Warming.refusal(deployment, found.get(), request.warm());
            if (refusal.isPresent()) {
                return hold(request, Reason.OVERRIDE_REFUSED, refusal.get(), null);
            }
            if (request.warm() != null && !request.dryRun()) {
                Warming.store(deployment, found.get(), request.warm());
            }
            Report report = new Pass(commit, request, found.get(), mode).run().orElseGet(() -> lostRace(request));
            return report.decision().reason() == Reason.POLICY_INVALID ? tidied(request, found, report) : report;
        } catch (Fault fault) {
            // A passing fault is no reason to give up a drain that took minutes.
            return fault.mayPass()
                    ? failed(request, found, fault)
                    : tidied(request, found, failed(request, found, fault));
        } catch (RuntimeException bug) {
            return failed(request, found, internal(bug));
        }
    }

    /** State is filed under the cluster's id. On EMR that is its name too, so even a failed description is stored. */
    private Report failed(Request request, Optional<Description> found, Fault fault) {
        String id = found.map(Description::id).orElse(request.filedUnder());
        Mode mode = request.dryRun()
                ? Mode.DRY_RUN
                : found.map(cluster -> cluster.mode(deployment.mode())).orElse(deployment.mode());
        Report report = Report.failed(
                request, mode, found.flatMap(Description::policyName).orElse(null), fault, id, deployment.now());
        if (!request.dryRun() && fault.kind() != Fault.Cause.STATE) {
            commit.recordFailure(id, found.isPresent() || request.id() != null, report);
        }
        return report;
    }

    private static Fault internal(RuntimeException bug) {
        Stream<String> frames = Arrays.stream(bug.getStackTrace()).limit(3).map(frame -> " < " + frame);
        return new Fault(Fault.Cause.INTERNAL, "the pass failed unexpectedly: " + bug + frames.collect(joining()));
    }

    private Report lostRace(Request request) {
        Fault unsaved = request.published().isEmpty()
                ? null
                : new Fault(Fault.Cause.UNAVAILABLE, "the published points could not be saved");
        return hold(request, Reason.CONCURRENT_PASS, "another pass decided for this cluster at the same time", unsaved);
    }

    private Report hold(Request request, Reason reason, String explanation, @Nullable Fault fault) {
        Decision hold = Decision.hold(deployment.now(), request.filedUnder(), reason, explanation);
        return Report.undecided(request, modeOf(request), null, hold, fault);
    }

    /** Before the cluster's tags are known. */
    private Mode modeOf(Request request) {
        return request.dryRun() ? Mode.DRY_RUN : deployment.mode();
    }
}
