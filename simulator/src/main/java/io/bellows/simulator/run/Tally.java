package io.bellows.simulator.run;

import io.bellows.core.Fault;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.reports.Log;
import io.bellows.core.reports.Report;
import io.bellows.engine.Decision;
import io.bellows.engine.Reason;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts what the reconciler does in a simulation. */
public final class Tally implements Log {
    private static final Set<Reason> HELPLESS =
            Set.of(Reason.NO_MANAGED_POOLS, Reason.NODE_SIZE_UNKNOWN, Reason.STALE_DATA);

    private int passes;
    private int resizes;
    private int helpless;

    /** The minimum in force at the last pass. */
    int floor;

    private String complaint = "";

    void note(boolean resized) {
        resizes += resized ? 1 : 0;
    }

    public int resizes() {
        return resizes;
    }

    /** Why the policy could not do its job, if that was so for most of the run. */
    @Nullable
    public String warning() {
        return helpless > Math.max(10, passes / 2) ? complaint : null;
    }

    @Override
    public void decision(Report report) {
        if (report.fault() != null) {
            failure(report.fault());
        }
        passes++;
        floor = Optional.ofNullable(report.decision().sizes())
                .map(Decision.Sizes::min)
                .orElse(0);
        if (report.receipt() != null && report.receipt().status() == Clusters.Receipt.Status.ACCEPTED) {
            resizes++;
        }
        if (HELPLESS.contains(report.decision().reason())) {
            helpless++;
            complaint = report.decision().explanation();
        }
    }

    /** The model never fails, so a fault is a bug and must not pass for a result. */
    @Override
    public void failure(Fault fault) {
        throw fault;
    }
}
