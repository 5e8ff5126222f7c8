package io.bellows.engine.internal.guards;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Decision;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.YarnNode;
import io.bellows.engine.internal.DecisionContext;
import io.bellows.engine.internal.WorkingMemory;
import io.bellows.engine.internal.metrics.NodeHealth;
import io.bellows.engine.internal.pools.Plan;
import io.bellows.policy.Metrics;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Uses the ResourceManager's view of the nodes to decide how many can go, and which. */
public final class Placement {
    /** The share of a pool that may be draining shuffle data at one time. */
    private static final double SHUFFLE_STEP = 0.25;

    private Placement() {}

    /** A node that is seen for the first time may have been busy a moment ago. */
    public static void observe(DecisionContext context) {
        List<YarnNode> nodes = context.snapshot.nodes();
        if (nodes == null) {
            return;
        }
        Map<String, Instant> busyAt = new HashMap<>();
        nodes.forEach(node -> busyAt.put(
                node.id(),
                node.containers() > 0 ? context.now : context.memory.busyAt.getOrDefault(node.id(), context.now)));
        context.memory.busyAt = WorkingMemory.frozen(busyAt);
    }

    /**
     * YARN does not say where shuffle files lie. Any node that has worked since a running application began may have
     * some.
     */
    private static boolean mayHoldShuffle(DecisionContext context, YarnNode node) {

        return node.oldestApplication() != null
                && !context.memory.busyAt.getOrDefault(node.id(), context.now).isBefore(node.oldestApplication());
    }

    private static List<YarnNode> inOrderOfRemoval(DecisionContext context, Pool pool) {
        return requireNonNullElse(context.snapshot.nodes(), List.<YarnNode>of()).stream()
                .filter(node -> node.pool().equals(pool.id()))
                .sorted(Comparator.<YarnNode, Boolean>comparing(node -> !node.draining())
                        .thenComparing(YarnNode::applicationMaster)
                        .thenComparing(node -> !node.sick())
                        .thenComparing(node -> mayHoldShuffle(context, node))
                        .thenComparingInt(YarnNode::containers)
                        .thenComparing(YarnNode::id))
                .toList();
    }

    static Optional<Plan.Keep> keep(DecisionContext context, Pool pool) {
        if (context.snapshot.nodes() == null) {
            return Optional.empty();
        }
        List<YarnNode> nodes = inOrderOfRemoval(context, pool);
        long shuffleBudget = (long) Math.ceil(nodes.size() * SHUFFLE_STEP)
                - nodes.stream().filter(YarnNode::draining).count();
        // A machine that is not among YARN's nodes may be there under another name, and busy.
        int kept = Math.max(
                0,
                NodeHealth.unitsInService(pool)
                        - nodes.stream()
                                .filter(node -> !node.draining())
                                .mapToInt(YarnNode::units)
                                .sum());
        Set<String> why = new TreeSet<>(kept > 0 ? Set.of("cannot be matched to a node of YARN's") : Set.of());
        for (YarnNode node : nodes.stream().filter(node -> !node.draining()).toList()) {
            if (node.applicationMaster()) {
                why.add("host application masters");
            } else if (node.containers() > 0 && !pool.has(Pool.Trait.CHOOSES_NODES)) {
                why.add("run containers, where the cloud offers no choice of node");
            } else if (mayHoldShuffle(context, node) && shuffleBudget-- <= 0) {
                why.add("may hold shuffle data");
            } else {
                continue;
            }
            kept += node.units();
        }
        return Optional.of(new Plan.Keep(
                kept,
                new Plan.Obstacle(Reason.NODES_IN_USE, kept + " of " + pool.id() + " " + String.join(" or ", why))));
    }

    /**
     * A fleet runs its resizes in sequence, so draining one busy node would hold up its growth until that node's work
     * ends. Without YARN's list, each container may be on a node of its own.
     */
    static Optional<Plan.Keep> possiblyBusy(DecisionContext context, Pool pool) {
        int containers =
                (int) Math.min(1e6, context.series(Metrics.CONTAINERS_ALLOCATED).currentOrZero());
        String why = "a fleet cannot grow while it drains, and " + containers + " containers may be running on "
                + pool.id() + " (readYarn would show where)";
        return context.snapshot.nodes() == null && pool.has(Pool.Trait.UNTIMED_DRAIN) && containers > 0
                ? Optional.of(
                        new Plan.Keep(containers * pool.largestInstance(), new Plan.Obstacle(Reason.NODES_IN_USE, why)))
                : Optional.empty();
    }

    /** The nodes to name in the shrink of each pool that takes names. */
    public static Map<String, Decision.NodeChoice> choose(
            DecisionContext context, List<Pool> shrinking, Map<String, Integer> targets) {
        Map<String, Decision.NodeChoice> choices = new LinkedHashMap<>();
        if (context.snapshot.nodes() == null && !shrinking.isEmpty()) {
            context.notes.add("Where application masters run is not known, so the cloud chooses the nodes");
            return choices;
        }
        for (Pool pool : shrinking.stream()
                .filter(pool -> pool.has(Pool.Trait.CHOOSES_NODES))
                .toList()) {
            List<YarnNode> nodes = inOrderOfRemoval(context, pool);
            int leaving = Math.max(0, pool.running() - targets.getOrDefault(pool.id(), pool.requested()));
            choices.put(
                    pool.id(),
                    new Decision.NodeChoice(
                            nodes.stream().limit(leaving).map(YarnNode::id).toList(),
                            nodes.stream()
                                    .skip(leaving)
                                    .filter(YarnNode::applicationMaster)
                                    .map(YarnNode::id)
                                    .toList()));
        }
        return choices;
    }
}
