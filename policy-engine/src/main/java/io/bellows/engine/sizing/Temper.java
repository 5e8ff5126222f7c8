package io.bellows.engine.sizing;

import io.bellows.engine.work.Work;
import io.bellows.policy.Demand;

/**
 * How much a kind of {@code demand} pays to avoid waiting.
 *
 * @param eagerness how many nodes to order for the square root of the work that waits
 * @param spare how many to keep free for the square root of the nodes in use
 */
record Temper(double eagerness, double spare) {
    /**
     * A node that may hold shuffle data is kept long after its last task, so it costs more and fewer are worth ordering.
     * YARN shows a backlog each minute and CloudWatch every five, so with YARN each order can be smaller still.
     */
    private static final double PATIENT_ON_TOTALS = 0.7;

    private static final double PATIENT_ON_NODES = 0.55;

    static Temper of(Demand demand) {
        return switch (demand) {
            case COST -> new Temper(0.25, 0.1);
            case BALANCED -> new Temper(0.5, 0.35);
            case SPEED -> new Temper(1, 0.75);
        };
    }

    /** Where shuffle data is at risk, the nodes that are kept for it are the spare ones. */
    Temper keepingData(Work work) {
        return new Temper(eagerness * (work.byNode() ? PATIENT_ON_NODES : PATIENT_ON_TOTALS), 0);
    }
}
