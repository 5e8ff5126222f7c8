package io.bellows.core.internal.observing;

import io.bellows.core.Deployment;
import io.bellows.core.Description;
import io.bellows.core.MetricSource;
import io.bellows.core.Request;
import io.bellows.core.internal.state.State;
import io.bellows.engine.Engine;
import io.bellows.engine.Query;
import io.bellows.engine.Snapshot;
import io.bellows.policy.Policy;
import java.time.Instant;
import java.util.List;

/**
 * Observes a cluster and decides. It stores nothing and resizes nothing. A pass, a tick, {@code status} and {@code
 * doctor} all come here, so they cannot disagree about a cluster.
 */
public final class Evaluator {
    private final Deployment deployment;

    public Evaluator(Deployment deployment) {
        this.deployment = deployment;
    }

    public Evaluation evaluate(Description cluster, Policy policy, State state, Request request, Instant now) {
        List<MetricSource.Wish> wish = List.of(new MetricSource.Wish(cluster, Query.allFor(policy)));
        return evaluate(Measured.of(deployment.metrics(), wish, now).get(0), policy, state, request, now);
    }

    /** For a cluster whose metrics were fetched together with those of others. */
    public Evaluation evaluate(Measured measured, Policy policy, State state, Request request, Instant now) {
        SnapshotBuilder.Observation seen =
                new SnapshotBuilder(deployment.workSources()).observe(measured, policy, state, request, now);
        return new Evaluation(
                seen.snapshot(), seen.kept(), measured.fault(), Engine.decide(policy, seen.snapshot(), state.memory()));
    }

    /** Decides again on the same figures, now that the cluster is known to have a native autoscaler. */
    public Evaluation underRival(String rival, Evaluation first, Policy policy, State state) {
        Snapshot seen = first.snapshot();
        Snapshot snapshot = new Snapshot(
                seen.time(),
                seen.cluster().withNativeAutoscaler(rival),
                seen.pools(),
                seen.metrics(),
                seen.nodes(),
                seen.notes());
        return new Evaluation(snapshot, first.kept(), first.fault(), Engine.decide(policy, snapshot, state.memory()));
    }
}
