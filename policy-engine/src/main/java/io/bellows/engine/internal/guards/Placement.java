package io.bellows.engine.internal.guards;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Decision;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.YarnNode;
import io.bellows.engine.internal.DecisionContext;
import io.bellows.engine.internal.metrics.NodeHealth;
import io.bellows.engine.internal.pools.Plan;
import io.bellows.policy.Metrics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Uses what YARN and Spark say of the nodes to decide how many can go, and which. */
public final class Placement {
    /** Where the drain waits for shuffle data, the share of a pool that may be waiting so at one time. It is twice that where Spark shows which nodes those are. */
    private static final double SHUFFLE_STEP = 0.25;

    private final DecisionContext context;
    private final Pool pool;
    private final List<YarnNode> inOrderOfRemoval;
    private final List<YarnNode> inService;

    private Placement(DecisionContext context, Pool pool) {
        this.context = context;
        this.pool = pool;
        inOrderOfRemoval = requireNonNullElse(context.snapshot.nodes(), List.<YarnNode>of()).stream()
                .filter(node -> node.pool().equals(pool.id()))
                .sorted(Comparator.<YarnNode, Boolean>comparing(node -> !node.draining())
                        .thenComparing(YarnNode::applicationMaster)
                        .thenComparing(this::mayHoldData)
                        .thenComparing(node -> !node.sick())
                        .thenComparingInt(node -> requireNonNullElse(node.runningTasks(), 0))
                        .thenComparingDouble(node -> requireNonNullElse(node.shuffleMb(), 0.0))
                        .thenComparingInt(YarnNode::containers)
                        .thenComparing(YarnNode::id))
                .toList();
        inService = inOrderOfRemoval.stream().filter(node -> !node.draining()).toList();
    }

    private boolean mayHoldData(YarnNode node) {
        return ShuffleData.keptOn(context, pool) && ShuffleData.mayLieOn(context, node);
    }

    /** A machine that is not among YARN's nodes may be there under another name, and busy. */
    private int unmatchedUnits() {
        return Math.max(0, NodeHealth.unitsInService(pool) - units(inService));
    }

    private static int units(List<YarnNode> nodes) {
        return nodes.stream().mapToInt(YarnNode::units).sum();
    }

    static Optional<Plan.Keep> keep(DecisionContext context, Pool pool) {
        return context.snapshot.nodes() == null ? Optional.empty() : Optional.of(new Placement(context, pool).keep());
    }

    private Plan.Keep keep() {
        // A fleet's drain must not be left to wait for data either, because its growth would wait behind it.
        boolean sparesData = ShuffleData.atRisk(context)
                || (context.cluster.drainWaitsFor() != null && pool.has(Pool.Trait.UNTIMED_DRAIN));
        long mayDrain = sparesData
                ? 0
                : (long) Math.ceil(inOrderOfRemoval.size()
                                * (context.snapshot.spark() == null ? SHUFFLE_STEP : 2 * SHUFFLE_STEP))
                        - (inOrderOfRemoval.size() - inService.size());
        boolean named = pool.has(Pool.Trait.CHOOSES_NODES);
        int kept = unmatchedUnits();
        Set<String> why = new TreeSet<>(kept > 0 ? Set.of("cannot be matched to a node of YARN's") : Set.of());
        List<YarnNode> holders = new ArrayList<>();
        for (YarnNode node : inService) {
            if (node.applicationMaster()) {
                why.add("host application masters");
            } else if (node.containers() > 0 && !named) {
                why.add("run containers, where the cloud offers no choice of node");
            } else if (mayHoldData(node) && mayDrain-- <= 0) {
                holders.add(node);
            } else {
                continue;
            }
            kept += node.units();
        }
        if (!holders.isEmpty()) {
            why.add(ShuffleData.whyKept(context, holders));
        }
        if (sparesData && !named && !holders.isEmpty()) {
            return keeping(
                    pool.requested(),
                    "the cloud chooses which nodes of " + pool.id() + " go, and " + holders.size() + " idle ones "
                            + ShuffleData.whyKept(context, holders));
        }
        return keeping(kept, "Bellows is keeping " + kept + " of " + pool.id() + ": they " + String.join(", or ", why));
    }

    private static Plan.Keep keeping(int units, String why) {
        return new Plan.Keep(units, new Plan.Obstacle(Reason.NODES_IN_USE, why));
    }

    /**
     * A fleet runs its resizes in sequence, so draining one busy node would hold up its growth until that node's work
     * ends. Without YARN's list, each container may be on a node of its own.
     */
    static Optional<Plan.Keep> possiblyBusy(DecisionContext context, Pool pool) {
        if (context.snapshot.nodes() != null || !pool.has(Pool.Trait.UNTIMED_DRAIN)) {
            return Optional.empty();
        }
        int containers =
                (int) Math.min(1e6, context.series(Metrics.CONTAINERS_ALLOCATED).currentOrZero());
        return Optional.of(keeping(
                containers * pool.largestInstance(),
                "a fleet cannot grow while it drains, and " + containers + " containers may be running on " + pool.id()
                        + " (readYarn would show where)"));
    }

    /** Whether Spark has shown every node that can leave, if the pool shrinks to this size, to be of no use to any job. */
    public static boolean onlySpentNodesLeave(DecisionContext context, Pool pool, int target) {
        if (context.snapshot.spark() == null) {
            return false;
        }
        Placement placement = new Placement(context, pool);
        int leaving = pool.running() - target;
        List<YarnNode> candidates = pool.has(Pool.Trait.CHOOSES_NODES)
                ? placement.inOrderOfRemoval.stream()
                        .limit(Math.max(0, leaving))
                        .toList()
                : placement.inOrderOfRemoval.stream()
                        .filter(node -> node.containers() == 0)
                        .toList();
        return placement.unmatchedUnits() == 0
                && units(candidates) >= leaving
                && candidates.stream()
                        .allMatch(node -> ShuffleData.knownFromSpark(node)
                                && !node.applicationMaster()
                                && !ShuffleData.mayLieOn(context, node));
    }

    /** Whether YARN and Spark, as far as they were read, let this machine go. */
    public static boolean mayRemove(DecisionContext context, Pool pool, String id) {
        Placement placement = new Placement(context, pool);
        return context.snapshot.nodes() == null
                || placement.inOrderOfRemoval.stream()
                        .anyMatch(node -> node.id().equals(id)
                                && !node.applicationMaster()
                                && !(ShuffleData.atRisk(context) && placement.mayHoldData(node)));
    }
    /** The nodes to name in the shrink of each pool that takes names. */
    public static Map<String, Decision.NodeChoice> choose(
            DecisionContext context, List<Pool> shrinking, Map<String, Integer> targets) {
        Map<String, Decision.NodeChoice> choices = new LinkedHashMap<>();
        if (context.snapshot.nodes() == null && !shrinking.isEmpty()) {
            context.notes.add("Where application masters run is not known, so the cloud chooses the nodes");
            return choices;
        }
        for (Pool pool : shrinking) {
            if (pool.has(Pool.Trait.CHOOSES_NODES)) {
                choices.put(
                        pool.id(),
                        new Placement(context, pool)
                                .choose(Math.max(
                                        0, pool.running() - targets.getOrDefault(pool.id(), pool.requested()))));
            }
        }
        return choices;
    }

    /** Only a maximum can call for more nodes than are spare. The cloud then chooses the rest. */
    private Decision.NodeChoice choose(int leaving) {
        List<YarnNode> remove = inOrderOfRemoval.stream()
                .limit(leaving)
                // A Trino worker that is not leaving already has to be drained before it may be named.
                .filter(node -> node.draining()
                        || !(context.policy.readTrino()
                                || node.applicationMaster()
                                || (ShuffleData.atRisk(context) && requireNonNullElse(node.shuffleMb(), 0.0) > 0)))
                .toList();
        if (remove.size() < Math.min(leaving, inOrderOfRemoval.size())) {
            context.notes.add("Too few nodes of " + pool.id() + " are spare for this size, so the cloud chooses "
                    + (leaving - remove.size()) + " that jobs may still need");
        }
        // A size cannot be reached if more nodes are protected than it has.
        return new Decision.NodeChoice(
                remove.stream().map(YarnNode::id).toList(),
                inOrderOfRemoval.stream()
                        .skip(leaving)
                        .filter(YarnNode::applicationMaster)
                        .map(YarnNode::id)
                        .toList());
    }
}
