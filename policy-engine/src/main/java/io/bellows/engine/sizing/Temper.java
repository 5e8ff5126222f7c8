package io.bellows.engine.sizing;

import io.bellows.engine.Cluster;
import io.bellows.engine.work.Work;
import io.bellows.policy.Demand;

/**
 * How much a kind of {@code demand} pays to avoid waiting.
 *
 * @param eagerness how many nodes to order for the square root of the work that waits
 * @param spare how many to keep free for the square root of the nodes in use
 * @param keepsRecurring whether to keep the nodes for load that has come back throughout the last half hour
 * @param hastyUpTo the size up to which a {@link #patient} cluster still grows in haste. It is zero for any other
 */
record Temper(double eagerness, double spare, boolean keepsRecurring, int hastyUpTo) {
    /** A node that may hold shuffle data stays about eight boot times after its last task, so 1/√8 as many are worth ordering. */
    private static final double KEPT_FOR_DATA = 0.36;

    /** The cloud's totals show a backlog later and less often than YARN does, so each order must be larger. */
    private static final double ON_TOTALS = 2;

    /** Where a drain waits for applications and holds up every other resize, a node may stay for hours once it has worked. */
    private static final double HARD_TO_REMOVE = 0.16;

    /** Most jobs are small, and a few nodes cost little however long they are kept. */
    private static final int SMALL_CLUSTER = 14;

    /** Whether nodes are kept long after their work, so that orders are small. */
    boolean patient() {
        return hastyUpTo > 0;
    }

    static Temper of(Demand demand) {
        return switch (demand) {
            case COST -> new Temper(0.25, 0.1, true, 0);
            case BALANCED -> new Temper(0.5, 0.35, true, 0);
            case SPEED -> new Temper(1, 0.75, true, 0);
        };
    }

    /** For work that leaves data on its nodes, nobody knows where. The nodes that are kept for that are the spare ones. */
    Temper keepingData(Work work, Cluster cluster) {
        boolean hard = cluster.drainWaitsFor() == Cluster.DrainWaitsFor.APPLICATIONS && !cluster.canOverrideResize();
        return new Temper(
                eagerness * KEPT_FOR_DATA * (work.byNode() ? 1 : ON_TOTALS) * (hard ? HARD_TO_REMOVE : 1),
                0,
                !hard,
                hard ? SMALL_CLUSTER / 2 : SMALL_CLUSTER);
    }
}
