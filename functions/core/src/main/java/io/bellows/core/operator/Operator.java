package io.bellows.core.operator;

import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.passes.Deployment;
import io.bellows.core.passes.Reconciler;
import io.bellows.core.reports.Report;
import io.bellows.core.reports.Request;
import io.bellows.core.settings.Settings;
import io.bellows.core.state.ClusterRecords;
import io.bellows.core.state.History;
import io.bellows.core.state.Jobs;
import io.bellows.core.state.State;
import io.bellows.engine.Cloud;
import io.bellows.engine.Decision;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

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

    /** With its pools as they are now. */
    Description inspect(ClusterRef ref) {
        return clusters.inspect(find(ref), Clusters.Interest.POOLS_ONLY);
    }

    public Description find(ClusterRef ref) {
        return clusters.describe(ref).orElseThrow(() -> gone(ref));
    }

    public ClusterStatus status(ClusterRef ref) {
        return clusters.describe(ref).map(this::status).orElseGet(() -> ended(ref));
    }

    /** What Bellows last knew of a cluster that has ended. */
    private ClusterStatus ended(ClusterRef ref) {
        State state = records.state(idOf(ref));
        History.Entry last = Optional.ofNullable(state.last()).orElseThrow(() -> gone(ref));
        Map<String, String> tags = last.policy() == null ? Map.of() : Map.of(Description.POLICY_TAG, last.policy());
        Description cluster =
                Description.unknown(ref).withName(state.watch().name()).withTags(tags);
        Description ended = cluster.withCluster(cluster.cluster().withDetail("ended"));
        return new ClusterStatus(ended, ClusterStatus.ENDED, state, Optional.empty(), Optional.empty());
    }

    public ClusterStatus status(Description found) {
        return status(clusters.inspect(found, Clusters.Interest.POOLS_ONLY), records.state(found.id()));
    }

    /** What a pass would decide now. Nothing for a cluster that has not opted in. */
    public Optional<Decision> decisionNow(Description cluster) {
        return cluster.policyName()
                .map(name -> new Reconciler(deployment).pass(Request.dryRun(cluster.ref(), null, Map.of())))
                .map(Report::decision);
    }

    /** Every cluster that has opted in. */
    public List<ClusterStatus> overview() {
        return clusters.list().stream().flatMap(ref -> brief(ref).stream()).toList();
    }

    /** Uses what the function last saw where it can, so that a long list does not use up a rationed quota. */
    private Optional<ClusterStatus> brief(ClusterRef ref) {
        try {
            State stored = clusters.rationed() ? records.state(ref.name()) : State.BLANK;
            if (stored.seen() != null) {
                return Optional.of(stored.seen().description())
                        .filter(Operator::optedIn)
                        .map(seen -> status(seen, stored));
            }
            return clusters.describe(ref).filter(Operator::optedIn).map(this::status);
        } catch (Fault fault) {
            Optional<String> why = Optional.of(fault.getMessage());
            return Optional.of(new ClusterStatus(
                    Description.unknown(ref), ClusterStatus.UNKNOWN, State.BLANK, Optional.empty(), why));
        }
    }

    private static boolean optedIn(Description cluster) {
        return cluster.policyName().isPresent();
    }

    private ClusterStatus status(Description cluster, State state) {
        Instant now = deployment.now();
        Optional<History.Entry> last = Optional.ofNullable(state.last());
        Optional<Instant> pauseEnd =
                state.pauseAt(now).or(() -> records.pauseOfAll(now)).map(State.Pause::until);
        // The function's own mode shows in its decisions; the asker's setting may differ from it.
        Mode mode = cluster.mode(last.map(History.Entry::mode).orElse(deployment.mode()));
        return new ClusterStatus(
                cluster.withPools(state.learnt().withKnownMarkets(cluster.pools())),
                cluster.pausedByTag() || pauseEnd.isPresent() ? "paused" : mode.code(),
                state,
                Stream.concat(
                                pauseEnd.stream(),
                                last.map(entry -> entry.decision().nextActionAt()).stream())
                        .filter(now::isBefore)
                        .max(Comparator.naturalOrder()),
                state.silence(now));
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

    private void requireState() {
        deployment.sharedRecords();
    }

    /** A cluster's history outlives it. */
    public History history(ClusterRef ref) {
        requireState();
        History history = records.history(idOf(ref));
        if (history.entries().isEmpty()) {
            // An empty history is an answer only for a cluster that exists.
            find(ref);
        }
        return history;
    }

    /** The id under which a cluster's records are filed. Dataproc's is a UUID, which the cloud forgets with the cluster. */
    public String idOf(ClusterRef ref) {
        if (ref.cloud() == Cloud.EMR) {
            return ref.name();
        }
        return clusters.describe(ref)
                .map(Description::id)
                .or(() -> records.jobs.named(ref.name()).stream()
                        .filter(run -> run.ref().equals(ref))
                        .map(Jobs.Run::id)
                        .reduce((older, newer) -> newer))
                .orElseThrow(() -> gone(ref));
    }

    private static Fault gone(ClusterRef ref) {
        return new Fault(Fault.Cause.REJECTED, ref + " does not exist, or has ended");
    }
}
