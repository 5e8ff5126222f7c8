package io.bellows.core.passes;

import io.bellows.core.Fault;
import io.bellows.core.cloud.Description;
import io.bellows.core.http.ClusterHttp;
import io.bellows.core.reports.Report;
import io.bellows.core.sources.Drainer;
import io.bellows.core.state.AskedWorker;
import io.bellows.core.state.State;
import io.bellows.core.store.Repository;
import io.bellows.engine.Action;
import io.bellows.engine.readings.TrinoLoad;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes Trino's workers match the memory's list of those that should be draining. A worker is noted in the state before
 * it is asked to drain, and stays noted until it is back at work or gone, so no crash can leave one drained and
 * forgotten.
 *
 * @param trino what this pass has read, if anything
 * @param strays drained workers that the state may have forgotten
 */
record WorkerDrains(
        Deployment deployment,
        Description cluster,
        @Nullable TrinoLoad trino,
        List<String> strays) implements Effect {
    /** A worker that has not answered for this long after its drain was last wanted is given up on. */
    private static final Duration SILENT_FOR_GOOD = Duration.ofHours(1);

    /** A slow pass can deliver its request after another has taken the drain back, so the note outlives any pass. */
    private static final Duration REQUEST_MAY_ARRIVE = Duration.ofMinutes(4);

    static boolean hasWork(State state) {
        return !state.memory().drainingWorkers().isEmpty()
                || !state.watch().drained().isEmpty();
    }

    /**
     * For a pass that could not ask the engine, as when the policy is broken or the tag is gone. A removal that is under
     * way must find its workers still drained, so those are left until it has had its time.
     */
    void recallAll(Commit commit, Report report) {
        Repository.Held<State> held = commit.records().states.load(cluster.id());
        State state = held.value();
        boolean removing = state.memory()
                .inFlight()
                .filter(resize -> resize.action() == Action.SCALE_IN
                        && deployment.now().isBefore(resize.at().plus(SILENT_FOR_GOOD)))
                .isPresent();
        if (!state.watch().drained().isEmpty() && !removing) {
            // The engine's list is cleared first, so that no other pass removes a worker that is going back to work.
            commit.finishWith(held, state.remembering(state.memory().withoutDrain(), state.call()), this, report);
        }
    }

    private Stream<TrinoLoad.Worker> workers() {
        return Stream.ofNullable(trino).flatMap(load -> load.workers().stream());
    }

    @Override
    public State plan(State before) {
        Map<String, AskedWorker> noted = new TreeMap<>(before.watch().drained());
        workers()
                .filter(worker -> before.memory().drainingWorkers().contains(worker.id()))
                .forEach(worker -> noted.put(worker.id(), new AskedWorker(worker.address(), deployment.now())));
        workers()
                .filter(worker -> strays.contains(worker.id()))
                .forEach(worker -> noted.putIfAbsent(worker.id(), new AskedWorker(worker.address(), deployment.now())));
        return before.withWatch(before.watch().withDrained(noted));
    }

    /** Asks those that are wanted and still at work to drain, and takes back all the others. */
    @Override
    public Done perform(State saved, Report report) {
        if (saved.watch().drained().isEmpty()) {
            return new Done(Optional.empty(), report);
        }
        Drainer drainer = deployment.drainer();
        Set<Map.Entry<String, AskedWorker>> released = ConcurrentHashMap.newKeySet();
        List<Optional<Fault>> faults =
                drainer.forEach(List.copyOf(saved.watch().drained().entrySet()), worker -> {
                    if (saved.memory().drainingWorkers().contains(worker.getKey())) {
                        return drain(drainer, worker.getKey(), worker.getValue());
                    }
                    if (recalled(drainer, worker.getValue()) || gone(worker.getKey(), worker.getValue())) {
                        released.add(worker);
                    }
                    return Optional.empty();
                });
        return new Done(
                Optional.of(state -> {
                    Map<String, AskedWorker> left = new TreeMap<>(state.watch().drained());
                    left.entrySet().removeAll(released);
                    return state.withWatch(state.watch().withDrained(left));
                }),
                faults.stream()
                        .flatMap(Optional::stream)
                        .findFirst()
                        .map(fault -> report.failing(fault))
                        .orElse(report));
    }

    private Optional<Fault> drain(Drainer drainer, String id, AskedWorker asked) {
        try {
            if (workers().anyMatch(worker -> worker.id().equals(id) && worker.state() == TrinoLoad.State.ACTIVE)) {
                drainer.drain(cluster, asked.address());
            }
            return Optional.empty();
        } catch (IOException failure) {
            Fault.Cause cause = failure instanceof Drainer.Declined
                    ? Fault.Cause.REJECTED
                    : failure.getCause() instanceof ClusterHttp.Refused
                            ? Fault.Cause.PERMISSION
                            : Fault.Cause.UNAVAILABLE;
            return Optional.of(
                    new Fault(cause, "the Trino worker " + id + " could not be drained: " + failure.getMessage()));
        }
    }

    private boolean recalled(Drainer drainer, AskedWorker asked) {
        try {
            return drainer.recall(cluster, asked.address())
                    && deployment.now().isAfter(asked.at().plus(REQUEST_MAY_ARRIVE));
        } catch (IOException triedAgainNextPass) {
            return false;
        }
    }

    /** A worker that is given up on here, and turns out to be drained after all, is found again as a stray. */
    private boolean gone(String id, AskedWorker asked) {
        boolean absent = trino != null
                && workers().noneMatch(seen -> seen.id().equals(id) && seen.state() != TrinoLoad.State.STOPPED);
        return deployment.now().isAfter(asked.at().plus(absent ? REQUEST_MAY_ARRIVE : SILENT_FOR_GOOD));
    }
}
