package io.bellows.engine.internal.sizing;

import io.bellows.engine.Cluster;
import io.bellows.engine.Reason;
import io.bellows.engine.internal.DecisionContext;
import io.bellows.engine.internal.metrics.Load;
import io.bellows.engine.internal.metrics.Resources;
import io.bellows.engine.internal.pools.ManagedPool;
import io.bellows.engine.internal.pools.Plan;
import io.bellows.policy.Demand;
import io.bellows.policy.Limits;
import io.bellows.policy.internal.Text;
import java.time.Instant;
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

    /** The idle node-minutes that are worth a shrink, and worth cancelling a drain in order to shrink further. */
    private static final double WORTH_A_SHRINK = 30;

    private static final double WORTH_A_CANCEL = 120;

    /** A step this small is never halved. */
    private static final int SMALL_STEP = 4;

    private static final String STALLED =
            "new nodes stand empty while containers wait, so a queue's limit or a placement rule holds them back; ";

    private record Temper(double eagerness, double spare) {
        static Temper of(Demand demand) {
            return switch (demand) {
                case COST -> new Temper(0.25, 0.1);
                case BALANCED -> new Temper(0.5, 0.35);
                case SPEED -> new Temper(1, 0.75);
            };
        }
    }

    private final DecisionContext context;
    private final Capacity capacity;
    private final int size;

    DemandEstimate(DecisionContext context, Capacity capacity, int size) {
        this.context = context;
        this.capacity = capacity;
        this.size = size;
    }

    Proposal propose(Demand demand, LoadTrend trend) {
        Temper temper = Temper.of(demand);
        Resources node = capacity.node();
        Load load = Load.current(context, node);
        boolean stalled = UnhelpfulGrowthDetector.suspectedIn(context.memory);
        double waiting = load.waiting().in(node);
        double taskMinutes =
                Math.min(trend.taskMinutes(), TRUST_AT_FIRST_MINUTES + TRUST_PER_MINUTE * trend.backlogMinutes());
        // A backlog that has been seen only once may be gone already, so it at most doubles the cluster.
        double most = trend.backlogMinutes() > 0
                ? waiting
                : Math.min(waiting, Math.max(2 * SMALL_STEP, load.running().in(node)));
        double extra = stalled ? 0 : Math.min(most, temper.eagerness() * Math.sqrt(waiting * taskMinutes));
        boolean full = !stalled && trend.backlogMinutes() >= UNUSABLE_AFTER_MINUTES;
        Resources inUse = full ? load.running().max(new Resources(load.totalMb().orElse(0), 0)) : load.running();
        Resources present = inUse.plus(load.waiting().times(waiting > 0 ? extra / waiting : 0));
        Resources base = present.max(trend.recurring(node));
        double nodes = base.in(node);
        double spare = temper.spare() * Math.sqrt(nodes);
        Capacity.Fit fit = capacity.fit(base.times(nodes > 0 ? (nodes + spare) / nodes : 0));
        int wanted = fit.size();

        String arithmetic = "demand: " + Text.number(inUse.in(node))
                + (inUse.equals(load.running()) ? " nodes in use" : " nodes in use or too fragmented for what waits")
                + (waiting > 0
                        ? " + " + Text.number(extra) + " for a backlog of " + Text.number(waiting) + " (tasks of about "
                                + Text.number(taskMinutes) + "m)"
                        : "")
                + (nodes > present.in(node) ? ", raised to the recurring " + Text.number(nodes) + "," : "") + " + "
                + Text.number(spare) + " spare = " + Text.number(nodes + spare)
                + fromNodesToSize(fit, nodes > 0);
        Reason atRest = fit.floor().map(Plan.Obstacle::reason).orElse(Reason.STEADY);
        return stalled
                ? answer(wanted, trend, load, Reason.GROWTH_NOT_HELPING, STALLED + arithmetic)
                : answer(wanted, trend, load, wanted < size ? Reason.DEMAND : atRest, arithmetic);
    }

    /** The steps from the nodes that the work needs to the size of the managed pools. */
    private String fromNodesToSize(Capacity.Fit fit, boolean anyWork) {
        Resources node = capacity.node();
        double sick = anyWork ? capacity.sick().in(node) : 0;
        String units = context.policy.limits().unit() == Limits.Unit.VCPUS ? " vCPUs" : " units of the fleet";
        return (sick > 0 ? ", and " + Text.number(sick) + " more in place of sick nodes" : "")
                + ", of which " + Text.number(capacity.fixed().in(node)) + " are fixed"
                + (perNode() > 1 ? "; a node counts as " + perNode() + units : "")
                + fit.floor().map(floor -> ", but " + floor.detail()).orElse("");
    }

    /** What one node counts for in the policy's sizes. */
    private int perNode() {
        ManagedPool first = context.managedPools.get(0);
        return first.cost() * first.pool().largestInstance();
    }

    /** {@code reason} is for a size that does not grow. */
    private Proposal answer(int wanted, LoadTrend trend, Load load, Reason reason, String arithmetic) {
        if (wanted >= size) {
            return Proposal.of(wanted, wanted > size ? Reason.DEMAND : reason, arithmetic);
        }
        if (load.time().plusSeconds(1).isBefore(trend.newest())) {
            // A fresher source, such as YARN, has dropped out, and what is left tells of an earlier time.
            return Proposal.of(
                    size,
                    Reason.STALE_DATA,
                    "the newest figures, of " + load.time() + ", are older than those already seen");
        }
        return shrink(wanted, load, reason, arithmetic);
    }

    private Proposal shrink(int wanted, Load load, Reason reason, String arithmetic) {
        if (load.backlogged() && !UnhelpfulGrowthDetector.provenIn(context.memory)) {
            return Proposal.of(
                    size,
                    context.booting() ? Reason.RESIZE_IN_PROGRESS : Reason.WORK_WAITING,
                    arithmetic + "; nothing is removed while containers wait");
        }
        int perNode = perNode();
        boolean updating = context.cluster.state() == Cluster.State.UPDATING;
        // To shrink further during an update, its drain must be cancelled.
        // The next step then starts from all that still runs.
        int from = updating ? Math.max(size, new Plan(context).running()) : size;
        // A running application may only be between two stages.
        int target = load.running().memoryMb() > 0
                ? Math.max(wanted, from - Math.max(SMALL_STEP * perNode, (from + 1) / 2))
                : wanted;
        if (target >= size) {
            return Proposal.of(size, Reason.RESIZE_IN_PROGRESS, arithmetic + ", but " + context.progress());
        }
        double nodeMinutes = updating ? WORTH_A_CANCEL : WORTH_A_SHRINK;
        long patienceSeconds = (long) (60 * nodeMinutes * perNode / (size - (updating ? target : wanted)));
        Optional<Instant> worthIt = Optional.ofNullable(context.memory.resizedAt)
                .flatMap(last -> context.pending(last.plusSeconds(patienceSeconds)));
        if (worthIt.isPresent()) {
            return Proposal.waiting(
                    size,
                    Reason.STEADY,
                    arithmetic + "; " + (size - wanted) + " too many is not yet worth a resize",
                    true,
                    worthIt.get());
        }
        return Proposal.of(
                target,
                reason,
                arithmetic + (target > wanted ? "; while work runs, one step removes at most half" : ""));
    }
}
