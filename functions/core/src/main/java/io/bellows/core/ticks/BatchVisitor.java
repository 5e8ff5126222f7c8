package io.bellows.core.ticks;

import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.cloud.Description;
import io.bellows.core.passes.Commit;
import io.bellows.core.passes.Deployment;
import io.bellows.core.passes.Evaluator;
import io.bellows.core.passes.Reconciler;
import io.bellows.core.reports.Report;
import io.bellows.core.reports.Request;
import io.bellows.core.state.State;
import io.bellows.engine.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * A tick's visit to a batch of clusters where reads are rationed. Only a cluster that may need a resize, or whose
 * description is due, gets a full pass; {@link TickPlanner} settles the rest.
 */
public final class BatchVisitor {
    /** After this many throttled passes in a row, reads that are merely due wait for the next tick. */
    private static final int REFUSALS_TO_BACK_OFF = 3;

    private final Reconciler reconciler;
    private final Commit commit;

    /** The decisions made, and the clusters that need a resize but were throttled or not reached. */
    public record Result(List<Report> reports, List<ClusterRef> starved) {}

    public BatchVisitor(Deployment deployment) {
        this.reconciler = new Reconciler(deployment);
        this.commit = new Commit(deployment, deployment.records());
    }

    /** Visits a batch out of a fleet of clusters that share the account's quota. */
    public Result visit(List<ClusterRef> batch, int fleet, BooleanSupplier outOfTime) {
        Result result = new Result(new ArrayList<>(), new ArrayList<>());
        int refusalsRunning = 0;
        for (TickPlanner.Glance glance : TickPlanner.of(batch, commit, new ReadSchedule(fleet))) {
            boolean urgent = glance.need() == TickPlanner.Need.URGENT;
            if (outOfTime.getAsBoolean()) {
                if (urgent) {
                    result.starved().add(glance.ref());
                }
            } else if (urgent || (glance.need() == TickPlanner.Need.DUE && refusalsRunning < REFUSALS_TO_BACK_OFF)) {
                Report report = fullPass(glance);
                result.reports().add(report);
                boolean throttled = report.fault() != null && report.fault().kind() == Fault.Cause.THROTTLED;
                refusalsRunning = throttled ? refusalsRunning + 1 : 0;
                if (urgent && throttled) {
                    result.starved().add(glance.ref());
                }
            } else {
                commit.quietly(() -> glance.settle().get().ifPresent(report -> {
                    commit.deployment().log().decision(report);
                    result.reports().add(report);
                }));
            }
        }
        return result;
    }

    private Report fullPass(TickPlanner.Glance glance) {
        ClusterRef ref = glance.ref();
        Report report = reconciler.pass(Request.look(ref, Evaluator.TICK).withFetched(glance.fetched()));
        Reason reason = report.decision().reason();
        if (reason == Reason.NOT_OPTED_IN || reason == Reason.CLUSTER_GONE) {
            // A pass stores nothing for these, and without a note they would be read on every tick.
            State.Seen note =
                    State.Seen.of(Description.unknown(ref), report.decision().time(), false);
            commit.quietly(() -> commit.records().states.update(ref.name(), state -> state.withSeen(note), note.at()));
        }
        return report;
    }
}
