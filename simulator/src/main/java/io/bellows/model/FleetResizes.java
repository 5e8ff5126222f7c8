package io.bellows.model;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How an EMR instance fleet resizes: one request at a time, each until its nodes have booted or drained. An order that
 * is still unmet at its timeout is cut to what the fleet has.
 */
public final class FleetResizes {
    private static final long CHECK_MILLIS = 5000;

    private record Request(
            Map<String, Integer> targets,
            Duration drainTimeout,
            @Nullable Duration orderTimeout) {}

    private final ClusterModel cluster;
    private final Deque<Request> queue = new ArrayDeque<>();
    private long begunAt;

    FleetResizes(ClusterModel cluster) {
        this.cluster = cluster;
    }

    /** The targets are those of the fleet's markets, by their pools' ids. */
    public void request(Map<String, Integer> targets, Duration drainTimeout, @Nullable Duration orderTimeout) {
        queue.addLast(new Request(targets, drainTimeout, orderTimeout));
        if (queue.size() == 1) {
            begin();
        }
    }

    /** The target as the API shows it, which is that of the newest request. */
    public int target(WorkerPool pool) {
        return queue.size() > 1
                ? queue.getLast().targets().getOrDefault(pool.id(), pool.requested())
                : pool.requested();
    }

    private void begin() {
        Request request = queue.getFirst();
        begunAt = cluster.agenda.now();
        request.targets().forEach((pool, target) -> cluster.pool(pool).resize(target, request.drainTimeout()));
        check();
    }

    private void check() {
        Request request = queue.getFirst();
        List<WorkerPool> markets =
                request.targets().keySet().stream().map(cluster::pool).toList();
        if (request.orderTimeout() != null
                && cluster.agenda.now() - begunAt >= request.orderTimeout().toMillis()) {
            markets.stream()
                    .filter(pool -> pool.nodes() * pool.weight() < pool.requested())
                    .forEach(pool -> pool.resize(pool.nodes() * pool.weight(), request.drainTimeout()));
        }
        if (markets.stream().anyMatch(WorkerPool::resizing)) {
            cluster.agenda.in(CHECK_MILLIS, this::check);
            return;
        }
        queue.removeFirst();
        if (!queue.isEmpty()) {
            begin();
        }
    }

    /** How many requests are under way or waiting. */
    public int queued() {
        return queue.size();
    }
}
