package io.bellows.engine.sizing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Cluster;
import io.bellows.engine.Reason;
import io.bellows.engine.memory.Experience;
import io.bellows.engine.memory.LoadTrend;
import io.bellows.engine.pools.Obstacle;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.readings.Load;
import io.bellows.engine.readings.Resources;
import io.bellows.engine.work.Work;
import io.bellows.policy.Demand;
import io.bellows.policy.Limits;
import io.bellows.policy.Shuffle;
import io.bellows.policy.Text;
import java.time.Instant;
import java.util.List;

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
final class DemandProposer {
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

    /** How much more eagerly a small cluster grows. */
    private static final double HASTE = 1.5;

    /** A patient order that is still booting is raised only by this share of itself, or one backlog would be a resize a minute. */
    private static final double LEAST_TOP_UP = 0.5;

    private static final String STALLED =
            "new nodes stand empty while containers wait, so a queue's limit or a placement rule holds them back; ";

    /** The nodes that are added for a backlog, and what is known of that backlog. */
    private record Extra(double nodes, String basis) {}

    /** The size that covers the work, and the sum behind it. {@code bareNeed} is the nodes that the running and waiting work would fill, which no floor changes. */
    private record Estimate(Capacity.Fit fit, String arithmetic, int bareNeed) {}

    private final Demand demand;
    private final Work work;
    private final Capacity capacity;
    private final Situation situation;
    private final boolean dataAtRisk;
    private final Temper temper;
    private final Load load;
    private final MeasuredWork measured;

    private DemandProposer(Demand demand, Work work, Capacity capacity, boolean dataAtRisk) {
        this.demand = demand;
        this.work = work;
        this.capacity = capacity;
        this.dataAtRisk = dataAtRisk;
        situation = capacity.orders.situation();
        boolean waitsForApplications = situation.cluster().drainWaitsFor() == Cluster.DrainWaitsFor.APPLICATIONS
                && situation.policy().shuffle() == Shuffle.LOCAL;
        temper = dataAtRisk || waitsForApplications
                ? Temper.of(demand).keepingData(work, situation.cluster())
                : Temper.of(demand);
        load = work.total().orElseThrow();
        measured = MeasuredWork.of(
                work.byTask() ? work.items() : List.of(),
                capacity.orders.resizes().expectedBoot());
    }

    /** {@code dataAtRisk} says whether a shrink would lose shuffle data. */
    static Proposers propose(
            Demand demand, Work work, Capacity capacity, boolean dataAtRisk, int size, Experience before) {
        return capacity.blind(work, size)
                .map(stay -> Proposers.of(stay, before))
                .orElseGet(() -> {
                    Instant known =
                            requireNonNullElse(before.trend(), LoadTrend.NONE).newest();
                    return new DemandProposer(demand, work, capacity, dataAtRisk)
                            .propose(size, before.after(work.datedSince(known), capacity.node()));
                });
    }

    private Proposers propose(int size, Experience learnt) {
        Estimate estimate = estimate(requireNonNull(learnt.trend()), learnt.growthMayNotHelp());

        Proposal wish = wish(estimate, size, learnt);
        Proposal paced = wish.size() < size
                ? new ShrinkPace(capacity.orders, work, load, size, dataAtRisk).apply(wish, learnt)
                : wish;
        return Proposers.of(
                paced.needing(estimate.fit().size()),
                learnt.needing(situation.policy(), load.time(), estimate.bareNeed()));
    }

    private Estimate estimate(LoadTrend trend, boolean stalled) {
        Resources node = capacity.node();
        double waiting = load.waiting().in(node);
        Extra extra = stalled ? new Extra(0, "") : extra(trend);
        // Whatever YARN counts and no application has explained is guessed at, and only that.
        double all = load.running().memoryMb();
        double unreadShare = work.explained()
                ? 0
                : all > 0
                        ? Math.max(0, 1 - measured.granted().memoryMb() / all)
                        : work.items().isEmpty() ? 1 : 0;
        Resources unread = load.running().times(unreadShare);
        Resources running = load.backlogged() ? load.running() : measured.held().plus(unread);
        boolean full = !stalled && trend.backlogMinutes() >= UNUSABLE_AFTER_MINUTES;
        Resources inUse = full ? running.max(new Resources(load.totalMb().orElse(0), 0)) : running;
        Resources present = inUse.plus(load.waiting().times(waiting > 0 ? extra.nodes() / waiting : 0));
        Resources base = present.max(trend.recurring(node).times(temper.keepsRecurring() ? unreadShare : 0));
        double nodes = base.in(node);
        double spare = temper.spare() * Math.sqrt(nodes * unreadShare);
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
        double beyondFixed = Math.max(
                0, running.plus(load.waiting()).in(node) - capacity.fixed().in(node));
        return new Estimate(fit, arithmetic, (int) Math.round(beyondFixed));
    }

    private Proposal wish(Estimate estimate, int size, Experience learnt) {
        Capacity.Fit fit = estimate.fit();
        String arithmetic = estimate.arithmetic();
        if (fit.size() != size
                && load.time()
                        .plusSeconds(1)
                        .isBefore(requireNonNull(learnt.trend()).newest())) {
            // A fresher source, such as YARN, has dropped out, and what is left tells of an earlier time.
            return Proposal.of(
                    size,
                    Reason.STALE_DATA,
                    "the newest figures, of " + load.time() + ", are older than those already seen");
        }
        if (fit.size() > size && !load.backlogged() && work.missesAnAnswer()) {
            return Proposal.of(
                    size,
                    Reason.STEADY,
                    arithmetic + "; nothing waits, and a Spark application that does not answer may have no work");
        }
        int onOrder = size - new Plan(capacity.orders).running();
        if (fit.size() > size
                && temper.patient()
                && fit.size() - size < LEAST_TOP_UP * onOrder
                && size < situation.max()) {
            return Proposal.of(
                    size,
                    Reason.RESIZE_IN_PROGRESS,
                    arithmetic + "; that is too little to add to the " + onOrder + " on order");
        }
        if (fit.size() > size) {
            return Proposal.of(fit.size(), Reason.DEMAND, arithmetic);
        }
        Reason reason = learnt.growthMayNotHelp()
                ? Reason.GROWTH_NOT_HELPING
                : fit.size() < size
                        ? Reason.DEMAND
                        : fit.floor().map(Obstacle::reason).orElse(Reason.STEADY);
        return Proposal.of(fit.size(), reason, arithmetic);
    }

    /** Spark's part of the backlog is sized by its measured work, and the rest by how long tasks have lately taken. */
    private Extra extra(LoadTrend trend) {
        Resources node = capacity.node();
        double inUse = load.running().in(node);
        double waiting = load.waiting().in(node);
        double ofSpark = Math.min(waiting, measured.wanted().in(node));
        double rest = work.explained() && ofSpark > 0 ? 0 : waiting - ofSpark;
        double taskMinutes =
                Math.min(trend.taskMinutes(), TRUST_AT_FIRST_MINUTES + TRUST_PER_MINUTE * trend.backlogMinutes());
        double most = trend.backlogMinutes() > 0 ? rest : Math.min(rest, Math.max(FIRST_STEP, inUse));
        double root = Math.sqrt(rest * taskMinutes);
        double hasty = Math.min(HASTE * Temper.of(demand).eagerness() * root, temper.hastyUpTo() - inUse);
        double guessed = Math.min(most, Math.max(temper.eagerness() * root, hasty));
        return ofSpark > 0
                ? new Extra(
                        guessed + measured.extra(Temper.of(demand), inUse, ofSpark),
                        " (Spark has " + Math.round(measured.nodeMinutes()) + " node-minutes of work left)")
                : new Extra(guessed, " (tasks of about " + Text.number(taskMinutes) + "m)");
    }

    /** The steps from the nodes that the work needs to the size of the managed pools. */
    private String fromNodesToSize(Capacity.Fit fit, boolean anyWork) {
        Resources node = capacity.node();
        double sick = anyWork ? capacity.sick().in(node) : 0;
        String units = situation.policy().limits().unit() == Limits.Unit.VCPUS ? " vCPUs" : " units of the fleet";
        return (sick > 0 ? ", and " + Text.number(sick) + " more in place of sick nodes" : "")
                + ", of which " + Text.number(capacity.fixed().in(node)) + " are fixed"
                + (situation.managedPools().get(0).perNode() > 1
                        ? "; a node counts as "
                                + situation.managedPools().get(0).perNode() + units
                        : "")
                + fit.floor().map(floor -> ", but " + floor.detail()).orElse("");
    }
}
