package io.bellows.core.passes;

import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.MetricSource;
import io.bellows.core.http.Deadline;
import io.bellows.core.observing.Measured;
import io.bellows.core.observing.Observer;
import io.bellows.core.reports.Request;
import io.bellows.core.state.Learnt;
import io.bellows.core.state.State;
import io.bellows.engine.Action;
import io.bellows.engine.Engine;
import io.bellows.engine.Pool;
import io.bellows.engine.Snapshot;
import io.bellows.engine.metrics.Query;
import io.bellows.policy.Policy;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Observes a cluster and decides. It stores nothing and resizes nothing. A pass, a tick, {@code status} and {@code
 * doctor} all come here, so they cannot disagree about a cluster.
 */
public final class Evaluator {
    public static final String TICK = "tick";

    private final Deployment deployment;

    private final Optional<State.Pause> pauseOfAll;

    public Evaluator(Deployment deployment) {
        this.deployment = deployment;
        this.pauseOfAll = deployment.store().isEmpty()
                ? Optional.empty()
                : deployment.records().pauseOfAll(deployment.now());
    }

    public Evaluation evaluate(Description cluster, Policy policy, State state, Request request, Instant now) {
        MetricSource.Wish wish = new MetricSource.Wish(cluster, Query.allFor(policy));
        // An event says that something has changed, so only a tick makes do with what was fetched before.
        Measured.Order order = new Measured.Order(
                wish, state.learnt().fetched(), request.trigger().equals(TICK));
        return evaluate(deployment.measure(List.of(order), now).get(0), policy, state, request, now);
    }

    /** For a cluster whose metrics were fetched together with those of others. */
    public Evaluation evaluate(Measured measured, Policy policy, State state, Request request, Instant now) {
        Observer observer = new Observer(deployment.workSources(), Deadline.forCluster(), pauseOfAll);
        Evaluation first =
                decide(observer.observe(measured, policy, state, request, false, now), measured, policy, state);
        if (!policy.readSpark() || first.snapshot().spark() == null || !mayShrink(first)) {
            return first;
        }
        // Finding out where output lies takes many calls, and matters only now.
        Evaluation second =
                decide(observer.observe(measured, policy, state, request, true, now), measured, policy, state);
        return second.snapshot().nodes() == null ? first : second;
    }

    private static boolean mayShrink(Evaluation seen) {
        return seen.decision().action() == Action.SCALE_IN
                || seen.decision().steps().stream().anyMatch(step -> step.after() < step.before())
                || seen.snapshot().pools().stream().anyMatch(Pool::draining);
    }

    private Evaluation decide(Observer.Observation seen, Measured measured, Policy policy, State state) {
        Learnt learnt = state.learnt()
                .after(
                        measured.wish().cluster(),
                        seen.snapshot(),
                        deployment.clusters().rationed(),
                        measured.fetched());
        return new Evaluation(
                seen.snapshot(),
                state.withKept(seen.kept()).withLearnt(learnt),
                measured.fault(),
                Engine.decide(policy, seen.snapshot(), state.memory()));
    }

    /** Decides again on the same figures, now that the cluster is known to have a native autoscaler. */
    Evaluation underRival(String rival, Evaluation first, Policy policy) {
        Snapshot seen = first.snapshot();
        Snapshot snapshot = seen.withCluster(seen.cluster().withNativeAutoscaler(rival));
        return new Evaluation(
                snapshot,
                first.state(),
                first.fault(),
                Engine.decide(policy, snapshot, first.state().memory()));
    }

    /** Reads the pools, and the machines that the policy needs and that are not known already. */
    public Description inspect(Description found, Policy policy, State state) {
        Description known = policy.readsCluster() ? state.learnt().withKnownMachines(found) : found;
        return deployment.clusters().inspect(known, state.interest(policy));
    }
}
