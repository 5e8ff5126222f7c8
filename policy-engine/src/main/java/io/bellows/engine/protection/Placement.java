package io.bellows.engine.protection;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.bellows.engine.Cluster;
import io.bellows.engine.Decision;
import io.bellows.engine.Pool;
import io.bellows.engine.Snapshot;
import io.bellows.engine.memory.Keep;
import io.bellows.engine.memory.Keeps;
import io.bellows.engine.memory.Protection;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.engine.readings.YarnNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The nodes of one pool: how many of them can go, and which. */
public final class Placement {
    /**
     * Where the drain waits for shuffle data, the share of a pool that may be waiting so at one time. Where Spark says
     * when the data expires, the nodes stay at work until then.
     */
    private static final double SHUFFLE_STEP = 0.25;

    /** How much it would hurt to drain a node, least first. */
    private enum Harm {
        NONE,
        /** Its work goes on until it ends, or nothing is known to be lost. Only a maximum asks for this. */
        GRACEFUL,
        /** It is empty and holds needed data, or Spark has not said that it does not, so only a drain that waits for data protects it. */
        LOSES_DATA,
        KILLS
    }

    private final Situation situation;
    private final Snapshot snapshot;
    private final Pool pool;
    private final Keeps keeps;

    /** Whether a Spark application that Bellows has heard from still runs, so that any machine which is not listed may have its data. */
    private final boolean sparkRuns;

    private final List<YarnNode> inOrderOfRemoval;
    private final List<YarnNode> inService;

    Placement(Situation situation, Pool pool, Protection known) {
        this.situation = situation;
        this.snapshot = situation.snapshot();
        this.pool = pool;
        keeps = known.keeps();
        sparkRuns = !known.answered().isEmpty() && Guards.holdsJobData(situation.policy(), pool);
        inOrderOfRemoval = snapshot.eachNode()
                .filter(node -> node.pool().equals(pool.id()))
                .sorted(Comparator.<YarnNode, Boolean>comparing(node -> !node.draining())
                        .thenComparing(node -> pool.hasNoDrain() && node.containers() > 0)
                        .thenComparing(this::harm)
                        .thenComparing(node -> !node.sick())
                        .thenComparing(node -> requireNonNullElse(node.shuffleMb(), 0.0) > 0)
                        .thenComparingInt(node -> requireNonNullElse(node.runningTasks(), 0))
                        .thenComparingDouble(node -> requireNonNullElse(node.shuffleMb(), 0.0))
                        .thenComparingInt(YarnNode::containers)
                        .thenComparing(YarnNode::id))
                .toList();
        inService = inOrderOfRemoval.stream().filter(node -> !node.draining()).toList();
    }

    private Harm harm(YarnNode node) {
        return keeps.of(node)
                .map(keep -> !keep.why().drainable()
                        ? Harm.KILLS
                        : node.containers() == 0 && hasSparksData(node, keep) ? Harm.LOSES_DATA : Harm.GRACEFUL)
                .orElse(Harm.NONE);
    }

    /** Spark has said so, or would be able to say and has not. */
    private boolean hasSparksData(YarnNode node, Keep keep) {
        return keep.why() == Keep.Kind.DATA
                || keep.inDoubt()
                || (keep.why() == Keep.Kind.LIKELY_DATA
                        && (sparkRuns || snapshot.spark() != null || node.askedOfSpark()));
    }

    /** A maximum also drains a fleet's busy nodes, which then have the timeout that the cluster's owner gave to YARN. */
    static boolean mayDrainBusyNodes(Situation situation, Pool pool, boolean overMaximum) {
        return situation.drainsSafely(pool)
                || (overMaximum
                        && pool.has(Pool.Trait.UNTIMED_DRAIN)
                        && !pool.hasNoDrain()
                        && (situation.cluster().ownDrainSeconds() != null
                                || situation.policy().gracefulDecommissionTimeout() != null));
    }

    private boolean drainLosesData() {
        return snapshot.cluster().drainWaitsFor() == Cluster.DrainWaitsFor.CONTAINERS;
    }

    /** A machine that is not among YARN's nodes may be there under another name, and busy. */
    private int unmatchedUnits() {
        return Math.max(0, pool.inService() - units(inService));
    }

    private static int units(List<YarnNode> nodes) {
        return nodes.stream().mapToInt(YarnNode::units).sum();
    }

    /**
     * The size that the pool must keep for its jobs.
     *
     * @param overMaximum whether the cluster is above a maximum, which may drain nodes that are only busy
     */
    public Optional<Plan.Least> least(boolean overMaximum) {
        if (snapshot.nodes() == null) {
            return unlisted();
        }
        boolean named = pool.has(Pool.Trait.CHOOSES_NODES);
        boolean mayBeBusy = mayDrainBusyNodes(situation, pool, overMaximum);
        // A drain that cannot be ended must not be left to wait for data either, because growth would wait behind it.
        boolean sparesData = drainLosesData() || !mayBeBusy;
        long mayDrain = sparesData ? 0 : overMaximum ? inService.size() : mayWaitForData();
        List<YarnNode> needed = new ArrayList<>();
        List<YarnNode> busy = new ArrayList<>();
        for (YarnNode node : inService) {
            Harm harm = harm(node);
            if (harm == Harm.KILLS) {
                needed.add(node);
            } else if (node.containers() > 0 && !(mayBeBusy && (named || overMaximum))) {
                (harm == Harm.NONE ? busy : needed).add(node);
            } else if (harm != Harm.NONE && !(overMaximum && harm == Harm.GRACEFUL) && mayDrain-- <= 0) {
                needed.add(node);
            }
        }
        List<YarnNode> empty = needed.stream().filter(this::mayBeEmptySoon).toList();
        int unmatched = overMaximum && mayBeBusy && !sparkRuns ? 0 : unmatchedUnits();
        if (sparesData && !named && (!empty.isEmpty() || (sparkRuns && unmatched > 0))) {
            String risk = empty.isEmpty()
                    ? unmatched + " that YARN does not list may hold Spark's data"
                    : "of the idle ones " + KeepWords.of(empty, keeps);
            return keeping(
                    pool.inService(), "the cloud chooses which nodes of " + pool.id() + " go, and " + risk, empty);
        }
        int kept = unmatched + units(needed) + units(busy);
        String unsafe = named ? "which the cloud would not wait for" : "where the cloud offers no choice of node";
        String why = Stream.of(
                        KeepWords.of(needed, keeps),
                        busy.isEmpty() ? "" : busy.size() + " run containers, " + unsafe,
                        unmatched == 0 ? "" : unmatched + " cannot be matched to a node of YARN's")
                .filter(clause -> !clause.isEmpty())
                .collect(joining("; "));
        return keeping(kept, "Bellows is keeping " + kept + " of " + pool.id() + ": " + why, needed);
    }

    /** Spark lets an idle executor go at any moment, which may be between this look and the cloud's choice of nodes. */
    private boolean mayBeEmptySoon(YarnNode node) {
        return node.containers() == 0
                || (Objects.equals(node.runningTasks(), 0)
                        && keeps.of(node)
                                .filter(keep -> keep.why() == Keep.Kind.DATA)
                                .isPresent());
    }

    private int drainingListed() {
        return inOrderOfRemoval.size() - inService.size();
    }

    private long mayWaitForData() {
        return snapshot.spark() != null
                ? 0
                : (long) Math.ceil(inOrderOfRemoval.size() * SHUFFLE_STEP) - drainingListed();
    }

    /** Without a list the cloud would choose the nodes, so one that was needed at the last look holds the whole pool. */
    private Optional<Plan.Least> unlisted() {
        List<Keep> stored = keeps.in(pool.id());
        if (stored.isEmpty() && !(sparkRuns && drainLosesData())) {
            return Optional.empty();
        }
        String why = stored.isEmpty()
                ? "a Spark application ran when YARN last answered, so " + pool.id()
                : KeepWords.owners(stored) + " needed " + stored.size() + " of " + pool.id()
                        + " when YARN last answered, so the pool";
        return Plan.Least.inUse(pool.inService(), why + " stays until YARN answers again or no container runs", null);
    }

    private Optional<Plan.Least> keeping(int units, String why, List<YarnNode> needed) {
        List<Keep> reasons =
                needed.stream().flatMap(node -> keeps.of(node).stream()).toList();
        return Plan.Least.inUse(units, why, KeepWords.firstExpiry(reasons).orElse(null));
    }

    /** Whether Spark has shown every node that can leave, if the pool shrinks to this size, to be of no use to any job. */
    public boolean onlySpentNodesLeave(int target) {
        int leaving = pool.running() - target;
        List<YarnNode> candidates = pool.has(Pool.Trait.CHOOSES_NODES)
                ? inOrderOfRemoval.stream().limit(Math.max(0, leaving)).toList()
                : inOrderOfRemoval.stream()
                        .filter(node -> node.containers() == 0)
                        .toList();
        return snapshot.spark() != null
                && unmatchedUnits() == 0
                && units(candidates) >= leaving
                && candidates.stream()
                        .allMatch(node -> node.knownFromSpark()
                                && Objects.equals(node.runningTasks(), 0)
                                && harm(node) == Harm.NONE);
    }

    /** Whether YARN and Spark, as far as they were read, let this machine go. */
    public boolean mayRemove(String id) {
        return snapshot.nodes() == null
                ? !keeps.byNode().containsKey(id)
                : inOrderOfRemoval.stream().anyMatch(node -> node.id().equals(id) && !atRisk(node, drainLosesData()));
    }

    private boolean atRisk(YarnNode node, boolean losesData) {
        return harm(node) == Harm.KILLS || (losesData && harm(node) != Harm.NONE);
    }

    /**
     * The draining nodes that a job has been seen to need, and that their drain does not protect.
     *
     * @param cutShort whether the drain's timeout is too short to wait for any work or data
     */
    public List<YarnNode> neededThoughDraining(boolean cutShort) {
        return inOrderOfRemoval.stream()
                .filter(node -> node.draining() && atRisk(node, cutShort || drainLosesData()))
                .filter(node -> keeps.of(node)
                        .filter(keep ->
                                !keep.inDoubt() && (keep.why() != Keep.Kind.LIKELY_DATA || node.containers() > 0))
                        .isPresent())
                .toList();
    }

    /**
     * The nodes to remove for this size, and all the others as the ones to protect. EMR does not say how it combines a size
     * with a list, and with both lists every reading of them removes the same nodes.
     *
     * @param onlyDraining whether no node may be named that is not leaving already
     */
    public Decision.NodeChoice choose(int target, boolean onlyDraining) {
        // A draining node that YARN's list leaves out is leaving already, and no other is named in its place.
        int drainingListed = drainingListed();
        int drainingUnlisted = Math.max(
                0,
                Math.min(pool.running() - inOrderOfRemoval.size(), pool.running() - pool.requested() - drainingListed));
        int surplus = Math.max(0, pool.running() - target);
        List<YarnNode> remove = inOrderOfRemoval.stream()
                .limit(Math.min(surplus, Math.max(drainingListed, surplus - drainingUnlisted)))
                .filter(node -> node.draining()
                        || !(onlyDraining
                                || harm(node) == Harm.KILLS
                                || (drainLosesData() && harm(node) == Harm.LOSES_DATA)))
                .toList();
        Set<YarnNode> leaving = new HashSet<>(remove);
        List<String> others = snapshot.nodes() == null
                ? knownWithoutYarn()
                : inOrderOfRemoval.stream()
                        .filter(node -> !leaving.contains(node))
                        .map(YarnNode::id)
                        .toList();
        // A size cannot be reached if more nodes are protected than it has.
        return new Decision.NodeChoice(
                remove.stream().map(YarnNode::id).toList(),
                others.subList(Math.max(0, others.size() - target), others.size()));
    }

    /** The nodes that jobs needed at the last look, and those on which Trino serves. */
    private List<String> knownWithoutYarn() {
        Stream<String> serving = Stream.ofNullable(snapshot.trino())
                .flatMap(trino -> trino.in(pool.id()))
                .filter(worker -> worker.state() == TrinoLoad.State.ACTIVE)
                .map(TrinoLoad.Worker::id);
        return Stream.concat(keeps.nodesIn(pool.id()).stream(), serving)
                .distinct()
                .toList();
    }

    /** Whether a drain that ran out now could end work or lose data. Without YARN's list, it could. */
    public boolean drainMayHarm() {
        return snapshot.nodes() == null
                || inOrderOfRemoval.stream()
                        .anyMatch(node -> node.draining() && (node.containers() > 0 || harm(node) != Harm.NONE));
    }
}
