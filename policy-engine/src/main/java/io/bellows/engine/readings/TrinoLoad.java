package io.bellows.engine.readings;

import io.bellows.policy.Coded;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What Trino's coordinator and workers say of themselves.
 *
 * @param requiredWorkers the most workers that any waiting query needs in all, or zero if none waits for workers
 * @param queuedQueries those that a concurrency limit holds back, which more workers would not help
 * @param unreadWorkers those that the coordinator gives work to, and that have not told Bellows of their load. It is absent if the coordinator gives no count
 */
public record TrinoLoad(
        int requiredWorkers,
        int runningQueries,
        int queuedQueries,
        List<Worker> workers,
        @Nullable Integer unreadWorkers) {
    /** Trino's own states, and two for a worker that does not answer. */
    public enum State implements Coded {
        ACTIVE,
        DRAINING,
        DRAINED,
        SHUTTING_DOWN,
        /** The machine is there, but neither Bellows nor the coordinator hears from Trino on it. */
        STOPPED,
        /** It does not answer Bellows, and the coordinator may still give it work. */
        UNKNOWN
    }

    /**
     * One machine.
     *
     * @param cpu the share of its processors that is busy
     * @param memory the share of its memory pool that queries have reserved
     */
    public record Worker(
            String id, String pool, String address, State state, double cpu, double memory, long uptimeSeconds) {
        public Worker {
            Checks.present(id, "id");
            Checks.present(pool, "pool");
            Checks.present(state, "state");
        }

        public boolean restsOnRequest() {
            return state == State.DRAINING || state == State.DRAINED;
        }

        public boolean answers() {
            return state != State.STOPPED && state != State.UNKNOWN;
        }
    }

    public TrinoLoad {
        workers = Checks.list(workers);
    }

    /**
     * What Bellows has read of each machine, held against the coordinator's view. A firewall refuses a connection just as a machine
     * without Trino does, so a silent worker has stopped only if the coordinator counts no more workers than have answered.
     *
     * @param active the workers that the coordinator gives work to
     * @param leaving those that it knows to be finishing their tasks
     */
    public TrinoLoad asCounted(int active, int leaving) {
        int unread = (int) Math.max(0, active - count(State.ACTIVE));
        boolean allHeard = active + leaving <= count(State.ACTIVE) + count(State.DRAINING) + count(State.SHUTTING_DOWN);
        State silent = unread > 0 ? State.UNKNOWN : allHeard ? State.STOPPED : State.SHUTTING_DOWN;
        List<Worker> judged = workers.stream()
                .map(one -> one.answers()
                        ? one
                        : new Worker(one.id, one.pool, one.address, silent, 0, 0, Integer.MAX_VALUE))
                .toList();
        return new TrinoLoad(requiredWorkers, runningQueries, queuedQueries, judged, unread);
    }

    public Stream<Worker> in(String poolId) {
        return workers.stream().filter(worker -> worker.pool().equals(poolId));
    }

    public long count(State state) {
        return workers.stream().filter(worker -> worker.state() == state).count();
    }

    public boolean idle() {
        return requiredWorkers + runningQueries + queuedQueries == 0;
    }

    /** A machine that does not answer may be the busiest of all. */
    public Optional<String> doubt() {
        return workers.stream()
                .filter(worker -> worker.state() == State.UNKNOWN)
                .findFirst()
                .map(worker -> "the Trino worker " + worker.id() + " does not answer");
    }
}
