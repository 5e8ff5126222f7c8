package io.bellows.testing;

import io.bellows.engine.readings.TrinoLoad;
import io.bellows.model.ClusterModel;
import io.bellows.model.Worker;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** How the Trino workers on a model's machines behave when they are asked to drain. Each goes by its machine's id. */
public final class TrinoWorkers {
    /** How many workers the queries would keep busy. */
    public volatile double busy;

    public volatile int waitingFor;
    public volatile Duration drainTime = Duration.ofMinutes(4);

    /** Before version 468 a worker can only shut down. */
    public volatile boolean old;

    /** The machines on which Trino has crashed, and those that a firewall hides from Bellows. */
    public final Set<String> dead = ConcurrentHashMap.newKeySet();

    public final Set<String> hidden = ConcurrentHashMap.newKeySet();

    private record Drain(Instant end, boolean shutdown) {}

    private final ClusterModel model;
    private final Clock clock;
    private final Map<String, Drain> drains = new ConcurrentHashMap<>();

    public TrinoWorkers(ClusterModel model, Clock clock) {
        this.model = model;
        this.clock = clock;
    }

    public TrinoLoad.State state(String id) {
        Drain drain = drains.get(id);
        if (dead.contains(id) || machines().noneMatch(id::equals)) {
            return TrinoLoad.State.STOPPED;
        }
        if (drain == null) {
            return TrinoLoad.State.ACTIVE;
        }
        if (clock.instant().isBefore(drain.end())) {
            return drain.shutdown() ? TrinoLoad.State.SHUTTING_DOWN : TrinoLoad.State.DRAINING;
        }
        return drain.shutdown() ? TrinoLoad.State.STOPPED : TrinoLoad.State.DRAINED;
    }

    /** False if Trino would answer 400. */
    public boolean put(String id, String wanted) {
        TrinoLoad.State state = state(id);
        if (wanted.equals("ACTIVE") && !old) {
            drains.remove(id);
            return true;
        }
        if (state == TrinoLoad.State.ACTIVE && wanted.equals(old ? "SHUTTING_DOWN" : "DRAINING")) {
            drains.put(id, new Drain(clock.instant().plus(drainTime), old));
            return true;
        }
        return state.name().equals(wanted);
    }

    public List<String> in(TrinoLoad.State... states) {
        return machines().filter(id -> List.of(states).contains(state(id))).toList();
    }

    private Stream<String> machines() {
        return model.joined().map(Worker::id);
    }

    public boolean answers(String id) {
        return !hidden.contains(id) && state(id) != TrinoLoad.State.STOPPED;
    }

    public TrinoLoad load() {
        double cpu = Math.min(1, busy / Math.max(1, in(TrinoLoad.State.ACTIVE).size()));
        return new TrinoLoad(
                        waitingFor,
                        busy > 0 ? 1 : 0,
                        0,
                        model.pools().stream()
                                .flatMap(pool -> pool.joined().stream()
                                        .map(worker -> new TrinoLoad.Worker(
                                                worker.id(),
                                                pool.id(),
                                                worker.id(),
                                                answers(worker.id()) ? state(worker.id()) : TrinoLoad.State.UNKNOWN,
                                                state(worker.id()) == TrinoLoad.State.ACTIVE ? cpu : 0,
                                                0,
                                                999_999)))
                                .toList(),
                        0)
                .asCounted(
                        in(TrinoLoad.State.ACTIVE).size(),
                        in(TrinoLoad.State.DRAINING, TrinoLoad.State.SHUTTING_DOWN)
                                .size());
    }
}
