package io.bellows.simulator.run;

import io.bellows.engine.Decision;
import io.bellows.model.ClusterModel;
import io.bellows.model.Worker;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Policy;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A generous model of a scaler that runs inside the cluster. It stands in for EMR managed scaling, and is not that algorithm. It
 * orders nodes for a share of the waiting executors. After a minute with none waiting it removes the empty nodes, but spares for a
 * while exactly those whose files will still be read.
 */
final class ReactiveScaler implements Baseline {
    private static final Duration CALM = Duration.ofMinutes(1);
    private static final Duration SPARED = Duration.ofMinutes(30);

    private final ClusterModel model;
    private final WorkerPool tasks;
    private final double share;
    private final int max;
    private final Map<Worker, Instant> busyAt = new HashMap<>();
    private Instant waitedAt = Instant.EPOCH;

    ReactiveScaler(ClusterModel model, double share, int max) {
        this.model = model;
        this.tasks = model.pools().get(1);
        this.share = share;
        this.max = max;
    }

    @Override
    public boolean look(Instant now) {
        List<Worker> active = tasks.joined();
        active.stream().filter(worker -> worker.containers() > 0).forEach(worker -> busyAt.put(worker, now));
        double waiting = model.waitingNodes();
        int before = tasks.requested();
        if (waiting > 0) {
            waitedAt = now;
            int target = Math.min(max, active.size() + (int) Math.ceil(share * waiting));
            if (target > before) {
                tasks.resize(target, Policy.LONGEST_DRAIN);
            }
        } else if (!now.isBefore(waitedAt.plus(CALM)) && before > 0) {
            Set<Worker> needed = model.nodesWithUnreadOutput();
            List<String> spare = active.stream()
                    .filter(worker -> worker.containers() == 0
                            && !(needed.contains(worker)
                                    && now.isBefore(
                                            busyAt.getOrDefault(worker, now).plus(SPARED))))
                    .map(Worker::id)
                    .toList();
            if (!spare.isEmpty()) {
                tasks.resize(
                        active.size() - spare.size(), Policy.LONGEST_DRAIN, new Decision.NodeChoice(spare, List.of()));
            }
        }
        return tasks.requested() != before;
    }
}
