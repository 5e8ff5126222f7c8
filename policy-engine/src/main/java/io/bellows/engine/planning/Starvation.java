package io.bellows.engine.planning;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.bellows.engine.Memory;
import io.bellows.engine.memory.Backlog;
import io.bellows.engine.pools.ManagedPool;
import io.bellows.engine.pools.Obstacle;
import io.bellows.engine.pools.Orders;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.work.DataQuality;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Notices when work has waited long and no node can be added, and tells a person what would help. */
final class Starvation {
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(15);

    private final Situation situation;
    private final Orders orders;
    private final Plan plan;

    private Starvation(Situation situation, Memory memory) {
        this.situation = situation;
        orders = Orders.of(situation, memory);
        plan = new Plan(orders);
    }

    static Memory observe(Situation situation, Memory memory) {
        boolean waits = new DataQuality(situation, memory).backlog().isPresent()
                && !memory.experience().growthDoesNotHelp()
                && !situation.cluster().offLimits();
        return memory.withBacklog(
                waits
                        ? new Starvation(situation, memory)
                                .follow(requireNonNullElse(memory.backlog(), new Backlog(situation.now(), null)))
                        : null);
    }

    static boolean holds(Memory memory) {
        return memory.backlog() != null && memory.backlog().starved() != null;
    }

    /** An order that is tried again ends nothing. The cluster is starved until nodes have come, or the work no longer waits. */
    private Backlog follow(Backlog before) {
        List<Optional<String>> limits =
                situation.managedPools().stream().map(this::limit).toList();
        if (situation.now().isBefore(before.since().plus(LONGEST_WAIT)) || limits.isEmpty()) {
            return before;
        }
        if (limits.stream().allMatch(Optional::isPresent)) {
            return new Backlog(
                    before.since(),
                    new Backlog.Starved(
                            plan.running(),
                            limits.stream().flatMap(Optional::stream).distinct().collect(joining(", and ")),
                            lever()));
        }
        return before.starved() != null && plan.running() > before.starved().running()
                ? new Backlog(before.since(), null)
                : before;
    }

    private Optional<String> limit(ManagedPool managed) {
        boolean reportedShort = managed.pool().booting()
                && situation.snapshot().shortages().stream()
                        .anyMatch(shortage -> shortage.pool().equals(managed.id()) && shortage.largest() == null);
        return reportedShort || orders.overdue(managed.pool())
                ? Optional.of(managed.id() + " is not getting the nodes that were ordered")
                : plan.growthObstacle(managed).map(Obstacle::detail);
    }

    private String lever() {
        int max = situation.max();
        int most = requireNonNullElse(situation.policy().limits().overrideUpTo(), 2 * Math.max(1, max));
        boolean capped = situation.managedPools().stream()
                .anyMatch(managed -> plan.stoppedByOnDemandCap(managed) && situation.onDemandCap(managed) < most);
        boolean full = most > max && situation.managedPools().stream().anyMatch(plan::stoppedByMaximum);
        return ((full ? "--max " + most : "")
                        + (capped ? " --max-on-demand " + (full ? most : Math.min(most, max)) : ""))
                .strip();
    }

    /** Nothing unless the cluster is starved. */
    static Optional<String> note(Situation situation, Memory memory) {
        Backlog backlog = memory.backlog();
        if (backlog == null || backlog.starved() == null) {
            return Optional.empty();
        }
        String lever = backlog.starved().lever();
        String help = lever.isEmpty()
                ? "; no limit that 'bellows warm' can raise is in the way, so change the policy or give it another pool"
                : "; 'bellows warm " + situation.cluster().id() + " " + lever + " --for 3h' lifts that"
                        + (situation.policy().limits().overrideUpTo() == null
                                ? ", once the policy has the key overrideUpTo"
                                : "");
        return Optional.of("Work has waited since " + backlog.since() + ", and no node can be added, because "
                + backlog.starved().limits() + help);
    }
}
