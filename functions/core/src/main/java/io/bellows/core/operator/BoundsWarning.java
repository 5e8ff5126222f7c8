package io.bellows.core.operator;

import io.bellows.core.Fault;
import io.bellows.core.cloud.Description;
import io.bellows.core.passes.Deployment;
import io.bellows.engine.Action;
import io.bellows.engine.Cluster;
import io.bellows.engine.Engine;
import io.bellows.engine.Memory;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Tells an operator that the size which they leave a cluster at is one that Bellows will not let stand. */
public final class BoundsWarning {
    private BoundsWarning() {}

    /** Nothing if the sizes are within the policy's bounds, or if the policy cannot be read from here. */
    public static Optional<String> of(Deployment deployment, Description cluster, List<Pool> pools) {
        try {
            Snapshot snapshot = Snapshot.of(
                    deployment.now(), cluster.cluster().inState(Cluster.State.RUNNING, null, false), pools, Map.of());
            return deployment
                    .policyOf(cluster)
                    .map(policy ->
                            Engine.decide(policy, snapshot, Memory.empty()).decision())
                    .filter(decision ->
                            decision.reason() == Reason.ABOVE_MAXIMUM || decision.reason() == Reason.BELOW_MINIMUM)
                    .map(decision -> "Once it is not paused, Bellows will "
                            + (decision.action() == Action.SCALE_IN ? "shrink" : "grow")
                            + " the cluster back, however busy it is: " + decision.explanation()
                            + ". Change the policy's bounds to keep this size.");
        } catch (Fault unreadable) {
            return Optional.empty();
        }
    }
}
