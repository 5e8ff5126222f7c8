package io.bellows.engine.sizing;

import io.bellows.engine.Reason;
import io.bellows.engine.memory.LoadTrend;
import io.bellows.engine.memory.UnhelpfulGrowthDetector;
import io.bellows.engine.planning.DecisionContext;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.readings.Load;
import io.bellows.engine.readings.Resources;
import io.bellows.policy.Demand;
import io.bellows.policy.Limits;
import io.bellows.policy.Text;
import java.util.Optional;

/**
 * Sizes the cluster from its work, in nodes:
 *
 * <pre>
 * base = max(running + min(waiting, eagerness × √(waiting × task minutes)), recurring load)
 * size = base + spare × √base
 * </pre>
 *
 * <p>The first root balances what more nodes cost to boot against the waiting that they save. The second is the
 * headroom that random arrivals need. {@code docs/demand.md} gives the reasoning.
 */
final class DemandEstimate {
    /**
     * A backlog's tasks are believed to last at most this long at first sight, and this much longer for each minute
     * that it stands.
     */
    private static final double TRUST_AT_FIRST_MINUTES = 2;

    private static final double TRUST_PER_MINUTE = 10;

    /** Free memory that a backlog has not used for this long does not fit it. */
    private static final double UNUSABLE_AFTER_MINUTES = 4;

    /** A backlog that has been seen only once may be gone already, so it adds at most this many nodes, or doubles the cluster. */
    private static final int FIRST_STEP = 8;

    private static final String STALLED =
            "new nodes stand empty while containers wait, so a queue's limit or a placement rule holds them back; ";

    /** The nodes that are added for a backlog, and what is known of that backlog. */
    private record Extra(double nodes, String basis) {}

    private final DecisionContext context;
    private final Capacity capacity;
    private final int size;

    DemandEstimate(DecisionContext context, Capacity capacity, int size) {
        this.context = context;
        this.capacity = capacity;
        this.size = size;
    }

    Proposal propose(Demand demand, LoadTrend trend) {
        Temper temper = Temper.of(demand).on(context);
        Resources node = capacity.node();
        Load load = Load.current(context, node);
        Optional<SparkLoad> spark = SparkLoad.of(context, node);
        // Where all the work can be read there is nothing to guess, so nothing is kept in reserve.
        Optional<SparkLoad> whole = spark.filter(SparkLoad::complete);
        boolean stalled = UnhelpfulGrowthDetector.suspectedIn(context.memory);
        double waiting = load.waiting().in(node);
        Extra extra = stalled ? new Extra(0, "") : extra(demand, load, trend, spark);

        Resources running = whole.filter(unused -> !load.backlogged())
                .map(SparkLoad::running)
                .orElse(load.running());
        boolean full = !stalled && trend.backlogMinutes() >= UNUSABLE_AFTER_MINUTES;
        Resources inUse = full ? running.max(new Resources(load.totalMb().orElse(0), 0)) : running;
        Resources present = inUse.plus(load.waiting().times(waiting > 0 ? extra.nodes() / waiting : 0));
        Resources base = whole.isPresent() ? present : present.max(trend.recurring(node));
        double nodes = base.in(node);
        double spare = whole.isPresent() ? 0 : temper.spare() * Math.sqrt(nodes);
        Capacity.Fit fit = capacity.fit(base.times(nodes > 0 ? (nodes + spare) / nodes : 0));

        String arithmetic = (stalled ? STALLED : "") + "demand: " + Text.number(inUse.in(node))
                + (inUse.equals(running) ? " nodes in use" : " nodes in use or too fragmented for what waits")
                + (waiting > 0
                        ? " + " + Text.number(extra.nodes()) + " for a backlog of " + Text.number(waiting)
                                + extra.basis()
                        : "")
                + (nodes > present.in(node) ? ", raised to the recurring " + Text.number(nodes) + "," : "")
                + " + " + Text.number(spare) + " spare = " + Text.number(nodes + spare)
                + fromNodesToSize(fit, nodes > 0);
        ShufflePatience.observe(context, load, fit.size(), size);
        if (fit.size() != size && load.time().plusSeconds(1).isBefore(trend.newest())) {
            // A fresher source, such as YARN, has dropped out, and what is left tells of an earlier time.
            return Proposal.of(
                    size,
                    Reason.STALE_DATA,
                    "the newest figures, of " + load.time() + ", are older than those already seen");
        }
        if (fit.size() > size
                && !load.backlogged()
                && context.memory.protection().missesAnAnswer(context.snapshot)) {
            return Proposal.of(
                    size,
                    Reason.STEADY,
                    arithmetic + "; nothing waits, and a Spark application that does not answer may have no work");
        }
        if (fit.size() > size) {
            return Proposal.of(fit.size(), Reason.DEMAND, arithmetic);
        }
        Reason reason = stalled
                ? Reason.GROWTH_NOT_HELPING
                : fit.size() < size
                        ? Reason.DEMAND
                        : fit.floor().map(Plan.Obstacle::reason).orElse(Reason.STEADY);
        Proposal wish = Proposal.of(fit.size(), reason, arithmetic);
        return fit.size() == size ? wish : new ShrinkPace(context, load, size, whole.isPresent()).apply(wish);
    }

    /** Spark's part of the backlog is sized by its measured work, and the rest by how long tasks have lately taken. */
    private Extra extra(Demand demand, Load load, LoadTrend trend, Optional<SparkLoad> spark) {
        Resources node = capacity.node();
        double inUse = load.running().in(node);
        double waiting = load.waiting().in(node);
        double ofSpark =
                spark.map(read -> Math.min(waiting, read.asked().in(node))).orElse(0.0);
        double rest = spark.filter(read -> read.complete() && ofSpark > 0).isPresent() ? 0 : waiting - ofSpark;
        double taskMinutes =
                Math.min(trend.taskMinutes(), TRUST_AT_FIRST_MINUTES + TRUST_PER_MINUTE * trend.backlogMinutes());
        double most = trend.backlogMinutes() > 0 ? rest : Math.min(rest, Math.max(FIRST_STEP, inUse));
        double guessed = Math.min(most, Temper.of(demand).on(context).eagerness() * Math.sqrt(rest * taskMinutes));
        return spark.filter(unused -> ofSpark > 0)
                .map(read -> new Extra(
                        guessed + read.extra(Temper.of(demand), inUse, ofSpark),
                        " (Spark has " + Math.round(read.nodeMinutes()) + " node-minutes of work left)"))
                .orElseGet(() -> new Extra(guessed, " (tasks of about " + Text.number(taskMinutes) + "m)"));
    }

    /** The steps from the nodes that the work needs to the size of the managed pools. */
    private String fromNodesToSize(Capacity.Fit fit, boolean anyWork) {
        Resources node = capacity.node();
        double sick = anyWork ? capacity.sick().in(node) : 0;
        String units = context.policy.limits().unit() == Limits.Unit.VCPUS ? " vCPUs" : " units of the fleet";
        return (sick > 0 ? ", and " + Text.number(sick) + " more in place of sick nodes" : "")
                + ", of which " + Text.number(capacity.fixed().in(node)) + " are fixed"
                + (context.managedPools.get(0).perNode() > 1
                        ? "; a node counts as " + context.managedPools.get(0).perNode() + units
                        : "")
                + fit.floor().map(floor -> ", but " + floor.detail()).orElse("");
    }
}
