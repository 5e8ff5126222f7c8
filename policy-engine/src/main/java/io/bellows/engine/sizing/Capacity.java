package io.bellows.engine.sizing;

import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.pools.ManagedPool;
import io.bellows.engine.pools.NodeSizes;
import io.bellows.engine.pools.Obstacle;
import io.bellows.engine.pools.Orders;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.readings.Resources;
import io.bellows.engine.work.Work;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What the cluster offers to YARN at a given size, and so the size that a load needs. */
final class Capacity {
    /** The smallest size that covers a need, and the floor that keeps it from being smaller still. */
    record Fit(int size, Optional<Obstacle> floor) {}

    final Orders orders;
    private final Situation situation;
    private final NodeSizes sizes;
    private final Resources fixed;
    private final boolean vcoresKnown;

    Capacity(Orders orders, NodeSizes sizes) {
        this.orders = orders;
        this.situation = orders.situation();
        this.sizes = sizes;
        // A fixed pool of unknown size is taken to offer nothing, which errs toward more capacity.
        fixed = situation
                .unmanaged()
                .map(pool -> unit(pool).times(pool.requested()))
                .reduce(Resources.NONE, Resources::plus);
        vcoresKnown = Stream.concat(situation.pools(), situation.unmanaged().filter(pool -> pool.requested() > 0))
                .flatMap(pool -> sizes.of(pool.id()).stream())
                .allMatch(unit -> unit.vcores() > 0);
    }

    /** A proposal to stay at this size, if the load or a node's size is not known. */
    Optional<Proposal> blind(Work work, int size) {
        if (work.total().isEmpty()) {
            return Optional.of(Proposal.of(size, Reason.STALE_DATA, work.doubt().orElseThrow()));
        }
        List<String> unknown = situation
                .pools()
                .map(Pool::id)
                .filter(id -> sizes.of(id).isEmpty())
                .toList();
        String advice = "add nodeMemoryMb and nodeVcores to its entry under 'pools', or let the function reach YARN";
        return unknown.isEmpty()
                ? Optional.empty()
                : Optional.of(Proposal.of(
                        size,
                        Reason.NODE_SIZE_UNKNOWN,
                        "the node size of " + String.join(", ", unknown) + " cannot be learnt; " + advice));
    }

    Resources unit(Pool pool) {
        return sizes.of(pool.id()).orElse(Resources.NONE);
    }

    /** One instance of the most preferred pool: the "node" in which demand does its arithmetic. */
    Resources node() {
        Pool first = situation.managedPools().get(0).pool();
        return unit(first).times(first.largestInstance());
    }

    /** What the pools that the policy does not resize offer. */
    Resources fixed() {
        return fixed;
    }

    /** What the unhealthy and lost nodes would offer if they worked. */
    Resources sick() {
        return situation.health().names().isEmpty()
                ? node().times(situation.health().sick())
                : situation.health().names().stream()
                        .map(node ->
                                sizes.of(node.pool()).orElse(Resources.NONE).times(node.units()))
                        .reduce(Resources.NONE, Resources::plus);
    }

    /** What the cluster offers once the plan is carried out, nodes on order included. */
    private Resources of(Plan plan) {
        Resources supply = fixed;
        for (ManagedPool managed : situation.managedPools()) {
            supply = supply.plus(unit(managed.pool()).times(plan.units(managed)));
        }
        return supply;
    }

    private boolean covers(Resources supply, Resources need) {
        return supply.memoryMb() + 1e-6 >= need.memoryMb() && (!vcoresKnown || supply.vcores() + 1e-6 >= need.vcores());
    }

    /** Reached from the present sizes in the policy's order. It is one beyond an upper bound that falls short. */
    Fit fit(Resources work) {
        Resources need = work.memoryMb() > 0 ? work.plus(sick()) : work;
        Plan plan = new Plan(orders);
        if (!covers(of(plan), need)) {
            boolean stopped = plan.growWhile(managed -> true, () -> !covers(of(plan), need))
                    .isPresent();
            return new Fit(plan.total() + (stopped ? 1 : 0), Optional.empty());
        }
        Optional<Obstacle> floor = plan.shrinkWhile(
                managed -> true,
                managed -> covers(of(plan).plus(unit(managed.pool()).times(-1)), need));
        return new Fit(plan.total(), floor.filter(unused -> plan.total() > 0));
    }
}
