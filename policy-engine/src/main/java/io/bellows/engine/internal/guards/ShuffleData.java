package io.bellows.engine.internal.guards;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Cluster;
import io.bellows.engine.Pool;
import io.bellows.engine.SparkApplication;
import io.bellows.engine.YarnNode;
import io.bellows.engine.internal.DecisionContext;
import io.bellows.engine.internal.WorkingMemory;
import io.bellows.policy.Metrics;
import io.bellows.policy.Shuffle;
import io.bellows.policy.internal.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Judges where shuffle data may lie. Between two stages of a job a node runs nothing, but holds the files that the next
 * stage reads. If the node goes, the job must make them again.
 */
public final class ShuffleData {
    /** After a longer gap between two looks, any node may have worked unseen. */
    private static final Duration LONGEST_GAP = Duration.ofMinutes(11);

    /** A cluster that has run no task for this long is running no job. */
    private static final Duration BETWEEN_JOBS = Duration.ofMinutes(3);

    /** How long a node's data is taken to be needed after its last container, where Spark does not say. */
    private static final Duration DATA_LIFE = Duration.ofMinutes(40);

    private ShuffleData() {}

    /** Whether a shrink would lose such data: the jobs keep it on the workers, and the drain does not wait for it. */
    public static boolean atRisk(DecisionContext context) {
        return context.cluster.drainWaitsFor() == Cluster.DrainWaitsFor.CONTAINERS
                && context.pools().anyMatch(pool -> keptOn(context, pool));
    }

    /** Under Enhanced Flexibility Mode the data is on the primary workers, which are never resized. */
    static boolean keptOn(DecisionContext context, Pool pool) {
        return context.policy.shuffle() == Shuffle.LOCAL && !pool.has(Pool.Trait.IMMEDIATE_REMOVAL);
    }

    /** Notes when each node last worked. One that is seen for the first time may have been busy a moment ago. */
    public static void observe(DecisionContext context) {
        List<YarnNode> nodes = context.snapshot.nodes();
        WorkingMemory memory = context.memory;
        if (nodes == null) {
            return;
        }
        boolean unbroken = memory.nodesSeenAt == null || context.now.isBefore(memory.nodesSeenAt.plus(LONGEST_GAP));
        boolean idle = nodes.stream().allMatch(node -> node.containers() <= (node.applicationMaster() ? 1 : 0))
                && context.series(Metrics.CONTAINERS_PENDING).currentOrZero() == 0;
        Instant idleSince = unbroken ? requireNonNullElse(memory.idleSince, context.now) : context.now;
        // A job always has a task somewhere. So while none has, an application that stays open is between jobs.
        boolean betweenJobs =
                idle && context.cluster.drainWaitsFor() != null && !context.now.isBefore(idleSince.plus(BETWEEN_JOBS));
        Map<String, Instant> busyAt = new HashMap<>();
        for (YarnNode node : nodes) {
            Instant last = unbroken && node.containers() == 0
                    ? memory.busyAt.getOrDefault(node.id(), context.now)
                    : context.now;
            busyAt.put(node.id(), betweenJobs ? Instant.EPOCH : last);
        }
        memory.busyAt = WorkingMemory.frozen(busyAt);
        memory.idleSince = idle ? idleSince : null;
        memory.nodesSeenAt = context.now;
    }

    /** Whether Spark has told all that there is to know of the node. */
    static boolean knownFromSpark(YarnNode node) {
        return node.runningTasks() != null && node.shuffleMb() != null && node.oldestUnread() == null;
    }

    static boolean mayLieOn(DecisionContext context, YarnNode node) {
        if (node.runningTasks() != null && node.shuffleMb() != null) {
            return node.runningTasks() > 0 || node.shuffleMb() > 0 || workedSince(context, node, node.oldestUnread());
        }
        return workedSince(context, node, node.oldestApplication());
    }

    /** YARN does not say where the files lie. Any node that has worked since a running application began may have some. */
    private static boolean workedSince(DecisionContext context, YarnNode node, @Nullable Instant applicationStart) {
        return applicationStart != null
                && !busyAt(context, node).isBefore(applicationStart)
                && (context.cluster.drainWaitsFor() == null || context.now.isBefore(clearAt(context, node)));
    }

    /** When the node's data is taken to be spent, if it does no more work. */
    static Instant clearAt(DecisionContext context, YarnNode node) {
        return busyAt(context, node).plus(DATA_LIFE);
    }

    private static Instant busyAt(DecisionContext context, YarnNode node) {
        return context.memory.busyAt.getOrDefault(node.id(), context.now);
    }

    /** Why these nodes stay, for example "they hold 41 GB that application_1_0007 still needs". */
    static String whyKept(DecisionContext context, List<YarnNode> holders) {
        double megabytes = holders.stream()
                .mapToDouble(node -> requireNonNullElse(node.shuffleMb(), 0.0))
                .sum();
        if (megabytes > 0) {
            List<String> owners = holders.stream()
                    .map(YarnNode::neededBy)
                    .filter(Objects::nonNull)
                    .distinct()
                    .toList();
            List<SparkApplication> read = requireNonNullElse(context.snapshot.spark(), List.of());
            String owner = owners.isEmpty() ? (read.size() == 1 ? read.get(0).id() : "a running job") : owners.get(0);
            return "hold "
                    + (megabytes >= 1024
                            ? Text.number(Math.round(megabytes / 102.4) / 10.0) + " GB"
                            : Text.number(Math.ceil(megabytes)) + " MB")
                    + " of shuffle or cached data that " + owner
                    + (owners.size() > 1 ? " and others still need" : " still needs");
        }
        if (holders.stream().allMatch(ShuffleData::knownFromSpark)) {
            return "run Spark tasks";
        }
        Instant first = holders.stream()
                .map(node -> clearAt(context, node))
                .min(Comparator.naturalOrder())
                .orElseThrow();
        return "may hold shuffle data"
                + (context.cluster.drainWaitsFor() == null
                        ? ""
                        : " until their applications end, or at the earliest " + first + " if they stay idle");
    }
}
