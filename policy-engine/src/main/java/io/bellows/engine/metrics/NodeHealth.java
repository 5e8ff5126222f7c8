package io.bellows.engine.metrics;

import static java.util.stream.Collectors.joining;

import io.bellows.engine.Pool;
import io.bellows.engine.Snapshot;
import io.bellows.engine.readings.YarnNode;
import io.bellows.policy.Metric;
import io.bellows.policy.Metrics;
import io.bellows.policy.Role;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/**
 * The machines that the cloud runs but YARN cannot use, because they are unhealthy or lost.
 *
 * @param names as many of them as the snapshot names
 */
public record NodeHealth(int sick, int workers, List<YarnNode> names) {
    private static final int NAMES_SHOWN = 5;

    public static NodeHealth of(Snapshot snapshot) {
        int workers = workersInService(snapshot);
        List<YarnNode> named = snapshot.eachNode()
                .filter(node -> node.sick() && !node.draining())
                .toList();
        if (!named.isEmpty()) {
            return new NodeHealth(named.size(), workers, named);
        }
        ToDoubleFunction<String> figure = name ->
                snapshot.metrics().containsKey(name) ? new Series(snapshot, Metric.own(name)).currentOrZero() : 0;
        double reported = figure.applyAsDouble(Metrics.UNHEALTHY_NODES) + figure.applyAsDouble(Metrics.LOST_NODES);
        // YARN goes on listing a lost node long after the cloud has replaced it.
        double absent = reported > 0 ? workers - figure.applyAsDouble(Metrics.ACTIVE_NODES) : 0;
        return new NodeHealth((int) Math.max(0, Math.min(reported, absent)), workers, List.of());
    }

    /** The fewest machines that YARN should have: those that have booted and are not draining. */
    public static int workersInService(Snapshot snapshot) {
        int workers = 0;
        for (Pool pool : snapshot.pools()) {
            workers += pool.role() == Role.MASTER ? 0 : pool.inService() / pool.largestInstance();
        }
        return workers;
    }

    /** A sentence about the sick nodes, if there are any. */
    public Optional<String> finding() {
        String which = names.stream().limit(NAMES_SHOWN).map(YarnNode::id).collect(joining(", "))
                + (names.size() > NAMES_SHOWN ? " and others" : "");
        return sick == 0
                ? Optional.empty()
                : Optional.of(sick + " of " + workers + " nodes are unhealthy or lost, so YARN cannot use them"
                        + (names.isEmpty() ? "" : ": " + which));
    }
}
