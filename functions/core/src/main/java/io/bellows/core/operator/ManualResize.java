package io.bellows.core.operator;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.bellows.core.BadInput;
import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.passes.Commit;
import io.bellows.core.passes.Deployment;
import io.bellows.core.settings.Settings;
import io.bellows.core.state.ClusterRecords;
import io.bellows.core.state.History;
import io.bellows.core.state.State;
import io.bellows.engine.Action;
import io.bellows.engine.Cluster;
import io.bellows.engine.Decision;
import io.bellows.engine.DecisionBuilder;
import io.bellows.engine.Memory;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.policy.Role;
import io.bellows.policy.Source;
import io.bellows.policy.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** An operator's own resize of one pool. It ignores mode, tags and policy, but keeps the floors and always drains. */
public final class ManualResize {
    /** How long automatic scaling leaves the result alone. */
    private static final Duration RESPITE = Duration.ofMinutes(30);

    private final Deployment deployment;
    private final Description cluster;
    private final Pool pool;
    private final int target;
    private final Duration drainTimeout;

    /** Dataproc takes no other update while it drains. */
    private final boolean cancelsDrain;

    /** Checks the resize against the live cluster. Nothing is changed until it is sent. */
    public ManualResize(Deployment deployment, ClusterRef ref, String poolId, int target, Optional<Duration> timeout) {
        cluster = new Operator(deployment).inspect(ref);
        Cluster condition = cluster.cluster();
        cancelsDrain = condition.state() == Cluster.State.UPDATING
                && condition.canCancelDrain()
                && cluster.pools().stream()
                        .anyMatch(one -> one.id().equals(poolId) && one.draining() && target > one.requested());
        if (condition.state() != Cluster.State.RUNNING && !cancelsDrain) {
            String why =
                    requireNonNullElse(condition.detail(), condition.state().code());
            throw new Fault(Fault.Cause.REJECTED, cluster.ref() + " takes no resize now: " + why);
        }
        this.deployment = deployment;
        this.pool = resizable(cluster, poolId);
        this.target = target;
        this.drainTimeout =
                pool.has(Pool.Trait.IMMEDIATE_REMOVAL) ? Duration.ZERO : timeout.orElse(condition.usualDrain());
        int floor = requireNonNullElse(pool.floor(), 0);
        if (target < Math.min(floor, pool.requested())) {
            throw new BadInput(
                    poolId + " cannot go below " + floor + ", the least that HDFS replication and the cloud allow");
        }
    }

    private static Pool resizable(Description cluster, String poolId) {
        String workers = cluster.pools().stream()
                .filter(pool -> pool.role() != Role.MASTER)
                .map(Pool::id)
                .collect(joining(", "));
        Pool pool = cluster.pools().stream()
                .filter(candidate -> candidate.id().equals(poolId))
                .findFirst()
                .orElseThrow(() -> new BadInput(
                        cluster.ref() + " has no pool " + Text.quote(poolId) + "; its pools are " + workers));
        if (pool.role() == Role.MASTER) {
            throw new BadInput(poolId + " is never resized: it is the master");
        }
        if (pool.has(Pool.Trait.FIXED)) {
            throw new BadInput(poolId + " is never resized: it holds shuffle data under Enhanced Flexibility Mode");
        }
        return pool;
    }

    /** The pool as it is before the resize. */
    public Pool pool() {
        return pool;
    }

    public boolean drains() {
        return target < Math.max(pool.requested(), pool.running());
    }

    /** How long running work gets, if any node is to leave and the cloud takes a timeout for it. */
    public Optional<Duration> drain() {
        return drains() && !pool.has(Pool.Trait.UNTIMED_DRAIN) ? Optional.of(drainTimeout) : Optional.empty();
    }

    /** What the operator should know beforehand. */
    public List<String> caveats() {
        List<String> caveats = new ArrayList<>();
        if (cancelsDrain) {
            caveats.add("The drain that is running is cancelled first, which can take a few minutes");
        }
        rival().ifPresent(name -> caveats.add(name + " scales this cluster, and may undo the resize"));
        pool.drainCaveat().filter(unused -> drains()).ifPresent(caveats::add);
        if (drains() && cluster.has(Source.TRINO)) {
            caveats.add(
                    "This does not drain Trino, so it can kill running queries. Where Bellows reads Trino, a lower max in the policy drains the workers first");
        }
        if (drains()) {
            cluster.cluster()
                    .engines()
                    .forEach(engine ->
                            caveats.add("This does not drain " + engine + ", so it can end that engine's work"));
        }
        if (drains() && pool.role() == Role.CORE && !pool.floorIsStated()) {
            caveats.add(
                    "EMR does not report HDFS's replication factor, so the floor of " + pool.floor()
                            + " is estimated from the present size. A cluster that began with 4 core nodes needs 2, and with 10, 3");
        }
        List<Pool> after = cluster.pools().stream()
                .map(each -> each.equals(pool) ? pool.withRequested(target).withRunning(target) : each)
                .toList();
        BoundsWarning.of(deployment, cluster, after).ifPresent(caveats::add);
        return caveats;
    }

    private Optional<String> rival() {
        try {
            return deployment.clusters().anyRival(cluster);
        } catch (Fault unanswered) {
            // A warning is no reason to ask an operator for one more permission.
            return Optional.empty();
        }
    }

    /**
     * Makes the call, or throws a {@link Fault}. Returns what becomes of automatic scaling, if the cluster has opted in.
     *
     * @param signature words for the history on who did it and why
     */
    public Optional<String> send(String signature) {
        // The pause comes first, or the next pass would begin the drain again as soon as it is cancelled.
        Optional<String> paused =
                cancelsDrain ? cluster.policyName().map(unused -> pause(signature)) : Optional.empty();
        Description ready = cancelsDrain ? afterCancel() : cluster;
        if (ready.pools().stream()
                .noneMatch(one -> one.id().equals(pool.id()) && one.requested() == target && cancelsDrain)) {
            call(ready, false);
        }
        return cluster.policyName().map(unused -> {
            record(signature);
            return paused.orElseGet(() -> pause(signature));
        });
    }

    private Description afterCancel() {
        call(cluster, true);
        RetryPolicy<Description> polling = RetryPolicy.<Description>builder()
                .handleResultIf(seen -> seen.cluster().state() == Cluster.State.UPDATING)
                .abortOn(Fault.class)
                .withBackoff(Duration.ofSeconds(1), Duration.ofSeconds(15))
                .withMaxRetries(-1)
                .withMaxDuration(Duration.ofMinutes(15))
                .build();
        return Failsafe.with(polling).get(() -> deployment.clusters().inspect(cluster, Clusters.Interest.POOLS_ONLY));
    }

    private void call(Description present, boolean cancel) {
        Clusters.Order order = new Clusters.Order(
                UUID.randomUUID().toString(), cancel, Map.of(pool.id(), target), drainTimeout, Map.of(), null);
        Clusters.Receipt receipt = deployment.clusters().resize(present, order);
        Fault fault = receipt.fault();
        if (fault != null) {
            throw receipt.status() == Clusters.Receipt.Status.UNKNOWN
                    ? new Fault(fault.kind(), fault.getMessage() + "; the resize may still have been accepted")
                    : fault;
        }
    }

    private Decision decision(String signature) {
        return DecisionBuilder.builder()
                .time(deployment.now())
                .cluster(cluster.id())
                .action(target > pool.requested() ? Action.SCALE_OUT : Action.SCALE_IN)
                .reason(Reason.MANUAL_RESIZE)
                .targets(Map.of(pool.id(), target))
                .gracefulDecommissionTimeoutSeconds(
                        drain().map(Duration::toSeconds).orElse(null))
                .explanation("an operator resized " + pool.id() + signature + "; " + pool.requested() + " → " + target)
                .build();
    }

    /** The operator's resize takes the place of any that Bellows had in flight. */
    private void record(String signature) {
        if (deployment.whyNotShared().isPresent()) {
            return;
        }
        ClusterRecords records = deployment.records();
        Instant now = deployment.now();
        UnaryOperator<Memory> takenOver =
                memory -> memory.withResizes(memory.resizes().takenOver(now));
        new Commit(deployment, records)
                .quietly(() -> records.states.update(
                        cluster.id(),
                        state -> state.remembering(takenOver.apply(state.memory()), null)
                                .withSeen(null),
                        now));
        records.append(new History.Entry(decision(signature), Mode.LIVE, null, Clusters.Receipt.Status.ACCEPTED, null));
    }

    private String pause(String signature) {
        if (deployment.whyNotShared().isPresent()) {
            return Settings.STATE + " is not set, or names no folder that exists, so the autoscaler was not paused."
                    + " It will hold scale-in for a while, but may grow the cluster.";
        }
        try {
            ClusterRecords records = deployment.records();
            Instant until = deployment.now().plus(RESPITE);
            Optional<State.Pause> longer = records.state(cluster.id()).pauseAt(until);
            if (longer.isEmpty()) {
                records.pause(
                        cluster.id(),
                        new State.Pause(until, "an operator resized the cluster" + signature),
                        deployment.now());
            }
            return "Bellows is paused until " + longer.map(State.Pause::until).orElse(until)
                    + "; 'bellows resume' ends that sooner.";
        } catch (Fault fault) {
            return "The autoscaler could not be paused: " + fault.getMessage();
        }
    }
}
