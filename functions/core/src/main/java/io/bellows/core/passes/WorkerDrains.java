package io.bellows.core.passes;

import static java.util.Objects.requireNonNull;

import io.bellows.core.Fault;
import io.bellows.core.cloud.Description;
import io.bellows.core.http.ClusterHttp;
import io.bellows.core.sources.Drainer;
import io.bellows.core.state.ClusterRecords;
import io.bellows.core.state.State;
import io.bellows.core.store.Repository;
import io.bellows.engine.Action;
import io.bellows.engine.internal.trino.TrinoLoad;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes Trino's workers match the list of those that should be draining. A worker is noted in the state before it is asked
 * to drain, and stays noted until it is back at work or gone, so no crash can leave one drained and forgotten.
 */
public record WorkerDrains(Deployment deployment) {
    /** A worker that has not answered for this long after its drain was last wanted has been removed. */
    private static final Duration SILENT_FOR_GOOD = Duration.ofHours(1);

    /** A slow pass can deliver its request after another has taken the drain back, so the note outlives any pass. */
    private static final Duration REQUEST_MAY_ARRIVE = Duration.ofMinutes(4);
    /** A worker that may have been asked to drain, and when that was last wanted. */
    public record Asked(String address, Instant at) {
        public Asked {
            requireNonNull(address);
            requireNonNull(at);
        }
    }

    /** The workers that are still noted, and what went wrong in asking any to drain. */
    public record Result(Map<String, Asked> asked, Optional<Fault> fault) {}

    public Optional<Drainer> drainer() {
        return deployment.workSources().stream()
                .filter(Drainer.class::isInstance)
                .map(Drainer.class::cast)
                .findFirst();
    }

    /** What must be saved before {@link #enforce} is called. */
    public Map<String, Asked> noting(Map<String, Asked> asked, List<String> wanted, @Nullable TrinoLoad trino) {
        Map<String, Asked> noted = new TreeMap<>(asked);
        Stream.ofNullable(trino)
                .flatMap(load -> load.workers().stream())
                .filter(worker -> wanted.contains(worker.id()))
                .forEach(worker -> noted.put(worker.id(), new Asked(worker.address(), deployment.now())));
        return noted;
    }

    /** Asks those that are wanted and still at work to drain, and takes back all the others. */
    public Result enforce(
            Description cluster, Map<String, Asked> asked, List<String> wanted, @Nullable TrinoLoad trino) {
        Set<String> atWork = Stream.ofNullable(trino)
                .flatMap(load -> load.workers().stream())
                .filter(worker -> worker.state() == TrinoLoad.State.ACTIVE)
                .map(TrinoLoad.Worker::id)
                .collect(Collectors.toSet());
        Map<String, Asked> left = new ConcurrentHashMap<>(asked);
        List<Optional<Fault>> faults = drainer().orElseThrow().forEach(List.copyOf(asked.entrySet()), worker -> {
            String address = worker.getValue().address();
            try {
                if (!wanted.contains(worker.getKey())
                        && drainer().orElseThrow().recall(cluster, address)
                        && deployment.now().isAfter(worker.getValue().at().plus(REQUEST_MAY_ARRIVE))) {
                    left.remove(worker.getKey());
                } else if (wanted.contains(worker.getKey()) && atWork.contains(worker.getKey())) {
                    drainer().orElseThrow().drain(cluster, address);
                }
                return Optional.empty();
            } catch (IOException failure) {
                return Optional.of(new Fault(
                                causeOf(failure),
                                "the Trino worker " + worker.getKey() + " could not be drained: "
                                        + failure.getMessage()))
                        .filter(unused -> wanted.contains(worker.getKey()));
            }
        });
        // A machine that the cloud no longer lists, or that stays silent, has been removed.
        left.entrySet()
                .removeIf(worker -> !wanted.contains(worker.getKey())
                        && deployment.now().isAfter(worker.getValue().at().plus(SILENT_FOR_GOOD))
                        && Stream.ofNullable(trino)
                                .flatMap(load -> load.workers().stream())
                                .noneMatch(seen -> seen.id().equals(worker.getKey()))
                        && !cluster.machines().isEmpty());
        return new Result(
                new TreeMap<>(left), faults.stream().flatMap(Optional::stream).findFirst());
    }

    private static Fault.Cause causeOf(IOException failure) {
        if (failure instanceof Drainer.Declined) {
            return Fault.Cause.REJECTED;
        }
        return failure.getCause() instanceof ClusterHttp.Refused ? Fault.Cause.PERMISSION : Fault.Cause.UNAVAILABLE;
    }
    /**
     * For a pass that could not ask the engine, as when the policy is broken or the tag is gone. A removal that is under way
     * must find its workers still drained, so those are left until it has had its time.
     */
    public void recallAll(ClusterRecords records, Description cluster) {
        Repository.Held<State> held = records.states.load(cluster.id());
        State state = held.value();
        boolean removing = state.memory()
                .inFlight()
                .filter(resize -> resize.action() == Action.SCALE_IN
                        && deployment.now().isBefore(resize.since().plus(SILENT_FOR_GOOD)))
                .isPresent();
        if (!state.watch().drained().isEmpty() && !removing) {
            // The engine's list is cleared first, so that no other pass removes a worker that is going back to work.
            held.save(state.remembering(state.memory().withoutDrain(), state.call()), deployment.now())
                    .ifPresent(saved -> {
                        Map<String, Asked> left = enforce(cluster, state.watch().drained(), List.of(), null)
                                .asked();
                        saved.save(saved.value().withWatch(saved.value().watch().withDrained(left)), deployment.now());
                    });
        }
    }
}
