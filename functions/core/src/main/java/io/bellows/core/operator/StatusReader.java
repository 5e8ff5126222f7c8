package io.bellows.core.operator;

import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.cloud.ClusterFacts;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.passes.Deployment;
import io.bellows.core.passes.Reconciler;
import io.bellows.core.reports.Report;
import io.bellows.core.reports.Request;
import io.bellows.core.state.ClusterRecords;
import io.bellows.core.state.History;
import io.bellows.core.state.State;
import io.bellows.engine.Decision;
import io.bellows.engine.InFlight;
import io.bellows.engine.internal.Trouble;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds out what clusters are doing, for {@code bellows status}. */
public final class StatusReader {
    private final Deployment deployment;
    private final Clusters clusters;
    private final ClusterRecords records;

    public StatusReader(Deployment deployment) {
        this.deployment = deployment;
        this.clusters = deployment.clusters();
        this.records = deployment.records();
    }

    public ClusterStatus of(Description found) {
        return status(clusters.inspect(found, ClusterFacts.POOLS_ONLY), records.state(found.id()));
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
                        .filter(StatusReader::optedIn)
                        .map(seen -> status(seen, stored));
            }
            return clusters.describe(ref).filter(StatusReader::optedIn).map(this::of);
        } catch (Fault fault) {
            return Optional.of(new ClusterStatus(
                    ClusterFacts.unknown(ref),
                    "unknown",
                    Optional.empty(),
                    Optional.empty(),
                    Optional.empty(),
                    Optional.of(fault.getMessage()),
                    true,
                    List.of(Trouble.FAILING.code()),
                    Optional.empty(),
                    Optional.empty()));
        }
    }

    private static boolean optedIn(Description cluster) {
        return cluster.policyName().isPresent();
    }

    private ClusterStatus status(Description cluster, State state) {
        Instant now = deployment.now();
        Optional<History.Entry> last = Optional.ofNullable(state.last());
        Optional<Decision> decision = last.map(History.Entry::decision);
        Optional<Instant> pauseEnd =
                state.pauseAt(now).or(() -> records.pauseOfAll(now)).map(State.Pause::until);
        // The function's own mode shows in its decisions; the asker's setting may differ from it.
        Mode mode = ClusterFacts.mode(cluster, last.map(History.Entry::mode).orElse(deployment.mode()));
        return new ClusterStatus(
                cluster.withPools(state.learnt().withKnownMarkets(cluster.pools())),
                cluster.pausedByTag() || pauseEnd.isPresent() ? "paused" : mode.code(),
                decision,
                state.memory().inFlight().filter(resize -> !finished(resize, cluster)),
                Stream.concat(pauseEnd.stream(), decision.map(Decision::nextActionAt).stream())
                        .filter(now::isBefore)
                        .max(Comparator.naturalOrder()),
                state.silence(now).or(() -> last.map(History.Entry::error)),
                state.silence(now).isPresent(),
                state.watch().conditions(),
                Optional.ofNullable(state.passedAt()),
                Optional.ofNullable(state.watch().release()));
    }

    /** The state says otherwise until the next pass has seen it. */
    private static boolean finished(InFlight resize, Description cluster) {
        return cluster.pools().stream()
                .filter(pool -> resize.targets().containsKey(pool.id()))
                .allMatch(pool -> Objects.equals(resize.targets().get(pool.id()), pool.requested())
                        && !pool.booting()
                        && !pool.draining());
    }
}
