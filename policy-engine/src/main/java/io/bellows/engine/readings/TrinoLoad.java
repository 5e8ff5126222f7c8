package io.bellows.engine.readings;

import io.bellows.policy.Coded;
import java.util.List;
import java.util.Optional;

/**
 * What Trino's coordinator and workers say of themselves.
 *
 * @param requiredWorkers the most workers that any waiting query needs in all, or zero if none waits for workers
 * @param queuedQueries those that a concurrency limit holds back, which more workers would not help
 */
public record TrinoLoad(int requiredWorkers, int runningQueries, int queuedQueries, List<Worker> workers) {
    /** Trino's own states, and two for a worker that does not answer. */
    public enum State implements Coded {
        ACTIVE,
        DRAINING,
        DRAINED,
        SHUTTING_DOWN,
        /** The machine is there, and nothing listens on Trino's port. */
        STOPPED,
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

        public boolean answers() {
            return state != State.STOPPED && state != State.UNKNOWN;
        }
    }

    public TrinoLoad {
        workers = Checks.list(workers);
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
