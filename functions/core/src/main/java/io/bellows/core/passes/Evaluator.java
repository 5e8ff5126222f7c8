package io.bellows.core.passes;

import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.MetricSource;
import io.bellows.core.observing.Measured;
import io.bellows.core.observing.Observer;
import io.bellows.core.reports.Request;
import io.bellows.core.sources.Contact;
import io.bellows.core.state.Learnt;
import io.bellows.core.state.State;
import io.bellows.engine.Action;
import io.bellows.engine.Decision;
import io.bellows.engine.Engine;
import io.bellows.engine.Outcome;
import io.bellows.engine.Pool;
import io.bellows.engine.Snapshot;
import io.bellows.engine.metrics.Query;
import io.bellows.engine.readings.SourceState;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import java.time.Instant;
import java.util.List;
import java.util.Map;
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

    /** For a cluster whose pools have just been read. Listing its machines is rationed, so that waits until a master has answered. */
    public Evaluation evaluate(Description cluster, Policy policy, State state, Request request, Instant now) {
        MetricSource.Wish wish = new MetricSource.Wish(cluster, Query.allFor(policy));
        // An event says that something has changed, so only a tick makes do with what was fetched before.
        Measured.Order order = new Measured.Order(
                wish,
                request.fetched() == null ? state.learnt().fetched() : request.fetched(),
                request.trigger().equals(TICK));
        Measured measured = deployment.measure(List.of(order), now).get(0);
        Evaluation first = evaluate(measured, policy, state, request, now);
        // The master that EMR names may be a standby, which is followed only to a host that the cloud has listed.
        boolean severalMasters =
                cluster.pools().stream().anyMatch(pool -> pool.role() == Role.MASTER && pool.running() > 1);
        Map<String, Contact> contacts = first.state().learnt().contacts();
        boolean worthListing = first.state().learnt().readsCluster(policy)
                || (severalMasters && !contacts.equals(state.learnt().contacts()));
        if (!worthListing || !cluster.machines().isEmpty() || state.learnt().readsCluster(policy)) {
            return first;
        }
        Description listed = deployment.clusters().withMachines(cluster);
        Learnt learnt = state.learnt().withContacts(severalMasters ? Map.of() : contacts);
        return evaluate(measured.of(listed), policy, state.withLearnt(learnt), request, now);
    }

    /** For a cluster whose metrics were fetched together with those of others. */
    public Evaluation evaluate(Measured measured, Policy policy, State state, Request request, Instant now) {
        boolean byTick = request.trigger().equals(TICK);
        Evaluation first = decide(measured, policy, state, request, new Observer.Effort(false, !byTick), now);
        // Finding out where output lies takes many calls, and a source that was silent may answer now.
        // Both matter only to a shrink.
        boolean shrinksUnseen = byTick
                && first.decision().action() == Action.SCALE_IN
                && first.snapshot().sources().containsValue(SourceState.NEVER_REACHED);
        if (!shrinksUnseen && (first.snapshot().spark() == null || !mayShrink(first))) {
            return first;
        }
        Learnt asked = state.learnt().withContacts(first.state().learnt().contacts());
        Observer.Effort thorough = new Observer.Effort(true, shrinksUnseen);
        Evaluation second = decide(measured, policy, state.withLearnt(asked), request, thorough, now);
        return second.snapshot().nodes() == null && first.snapshot().nodes() != null ? first : second;
    }

    private static boolean mayShrink(Evaluation seen) {
        Decision decision = seen.decision();
        Decision.Sizes sizes = decision.sizes();
        return decision.action() == Action.SCALE_IN
                || decision.steps().stream()
                        .anyMatch(step ->
                                step.after() < step.before() && !step.stage().equals("limit"))
                || (sizes != null && sizes.requested() > sizes.max())
                || seen.snapshot().pools().stream().anyMatch(Pool::draining);
    }

    private Evaluation decide(
            Measured measured, Policy policy, State state, Request request, Observer.Effort effort, Instant now) {
        Observer observer = new Observer(deployment.workSources(), pauseOfAll, deployment.mode());
        Observer.Observation seen = observer.observe(measured, policy, state, request, effort, now);
        Description cluster = measured.wish().cluster();
        Learnt learnt = state.learnt()
                .after(cluster, seen.snapshot(), deployment.clusters().rationed(), measured.fetched());
        State taught = state.withKept(seen.kept()).withLearnt(learnt.withContacts(seen.contacts()));
        Outcome outcome = Engine.decide(policy, seen.snapshot(), state.memory());
        return new Evaluation(cluster, seen.snapshot(), taught, measured.fault(), outcome);
    }

    /** Decides again on the same figures, now that the cluster is known to have a native autoscaler. */
    Evaluation underRival(String rival, Evaluation first, Policy policy) {
        Snapshot seen = first.snapshot();
        Snapshot snapshot = seen.withCluster(seen.cluster().withNativeAutoscaler(rival));
        return new Evaluation(
                first.cluster().withCluster(first.cluster().cluster().withNativeAutoscaler(rival)),
                snapshot,
                first.state(),
                first.fault(),
                Engine.decide(policy, snapshot, first.state().memory()));
    }

    /** Reads the pools, and the machines that the policy needs and that are not known already. */
    public Description inspect(Description found, Policy policy, State state) {
        Description known = state.learnt().readsCluster(policy) ? state.learnt().withKnownMachines(found) : found;
        return deployment.clusters().inspect(known, state.interest(policy));
    }
}
