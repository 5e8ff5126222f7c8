package io.bellows.core.operator;

import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.cloud.ClusterFacts;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.passes.Deployment;
import io.bellows.core.settings.Settings;
import io.bellows.core.state.ClusterRecords;
import io.bellows.core.state.History;
import io.bellows.core.state.State;
import io.bellows.engine.Cloud;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What a person may ask of a deployment. Each method throws a {@link Fault} if the cloud fails or the cluster is gone.
 */
public final class Operator {
    private final Deployment deployment;
    private final Clusters clusters;
    private final ClusterRecords records;

    public Operator(Deployment deployment) {
        this.deployment = deployment;
        this.clusters = deployment.clusters();
        this.records = deployment.records();
    }

    public Description find(ClusterRef ref) {
        return clusters.describe(ref)
                .orElseThrow(() -> new Fault(Fault.Cause.REJECTED, ref + " does not exist, or has ended"));
    }

    public ClusterStatus status(ClusterRef ref) {
        return new StatusReader(deployment).of(find(ref));
    }

    /** Every cluster that has opted in. */
    public List<ClusterStatus> overview() {
        return new StatusReader(deployment).overview();
    }

    /**
     * An EMR cluster's history outlives it. A Dataproc cluster's is filed under a UUID that only the live cluster
     * gives.
     */
    public History history(ClusterRef ref) {
        requireState();
        History history = records.history(
                ref.cloud() == Cloud.EMR ? ref.name() : find(ref).id());
        if (history.entries().isEmpty()) {
            // An empty history is an answer only for a cluster that exists.
            find(ref);
        }
        return history;
    }

    /** Returns a warning if the pause may not have the effect that was meant. */
    public Optional<String> pause(ClusterRef ref, Instant until, String why) {
        requireState();
        String id = find(ref).id();
        State before = records.state(id);
        State.Pause pause = new State.Pause(until, why);
        records.pause(id, pause, deployment.now());
        records.notePause(id, pause, deployment.now());

        if (before.last() == null) {
            return Optional.of("No pass has stored a decision for this cluster here. Is " + Settings.STATE
                    + " the function's own?");
        }
        return before.pauseAt(until).map(longer -> "This replaces a pause that ran until " + longer.until() + ".");
    }

    /** Ends a pause. False if the cluster stays paused by its tag, or by a pause of all clusters. */
    public boolean resume(ClusterRef ref) {
        requireState();
        Description cluster = find(ref);
        records.pause(cluster.id(), null, deployment.now());
        records.notePause(cluster.id(), null, deployment.now());
        return !cluster.pausedByTag() && records.pauseOfAll(deployment.now()).isEmpty();
    }

    /** Checks a resize against the live cluster. Nothing is changed until it is sent. */
    public ManualResize prepare(ClusterRef ref, String poolId, int target, Duration drainTimeout) {
        return new ManualResize(
                deployment, clusters.inspect(find(ref), ClusterFacts.POOLS_ONLY), poolId, target, drainTimeout);
    }

    private void requireState() {
        deployment.sharedRecords();
    }
}
