package io.bellows.core.ticks;

import io.bellows.core.ClusterRef;
import io.bellows.core.Concurrently;
import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.MetricSource;
import io.bellows.core.observing.Measured;
import io.bellows.core.passes.Commit;
import io.bellows.core.passes.Deployment;
import io.bellows.core.passes.Evaluation;
import io.bellows.core.passes.Evaluator;
import io.bellows.core.reports.Report;
import io.bellows.core.reports.Request;
import io.bellows.core.state.FetchedMetrics;
import io.bellows.core.state.Learnt;
import io.bellows.core.state.State;
import io.bellows.core.store.Repository;
import io.bellows.engine.Decision;
import io.bellows.engine.Memory;
import io.bellows.engine.Outcome;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.metrics.Query;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import io.bellows.policy.Source;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Judges a batch of clusters on fresh metrics and their remembered descriptions, with no call to the cluster's own API.
 */
final class TickPlanner {
    private static final Set<Reason> SOON_MENDED =
            Set.of(Reason.CLUSTER_UNAVAILABLE, Reason.NO_MANAGED_POOLS, Reason.NATIVE_AUTOSCALER);

    /** How much a cluster needs a full pass, most first. */
    enum Need {
        /** It may need a resize. */
        URGENT,
        /** Its description is missing or old. */
        DUE,
        NONE
    }

    /** What was found. {@code settle} stores it and gives its report, for a cluster that gets no full pass. */
    record Glance(
            ClusterRef ref,
            Instant seenAt,
            Need need,
            Supplier<Optional<Report>> settle,
            @Nullable FetchedMetrics fetched) {
        Glance(ClusterRef ref, Instant seenAt, Need need, Supplier<Optional<Report>> settle) {
            this(ref, seenAt, need, settle, null);
        }
    }

    private record Known(Repository.Held<State> held, State.Seen seen, Policy policy) {
        Measured.Order order() {
            Learnt learnt = held.value().learnt();
            Description cluster = learnt.withKnownMachines(seen.description());
            return new Measured.Order(new MetricSource.Wish(cluster, Query.allFor(policy)), learnt.fetched(), true);
        }
    }

    private final Deployment deployment;
    private final Commit commit;

    private final ReadSchedule schedule;
    private final Instant now;
    private final List<Known> known = new ArrayList<>();
    private final List<Glance> glances = new ArrayList<>();

    private TickPlanner(Commit commit, ReadSchedule schedule) {
        this.deployment = commit.deployment();
        this.commit = commit;
        this.schedule = schedule;

        now = deployment.now();
    }

    /**
     * The neediest come first, and among them whoever has gone longest without a read, so throttling starves no one.
     */
    static List<Glance> of(List<ClusterRef> batch, Commit commit, ReadSchedule schedule) {
        TickPlanner planner = new TickPlanner(commit, schedule);
        batch.forEach(planner::recall);
        try {
            planner.judgeKnown();
        } catch (Fault unreadable) {
            // A full pass will meet the same trouble, and report it for each cluster.
            planner.known.forEach(one -> planner.glances.add(
                    new Glance(one.seen().description().ref(), one.seen().at(), Need.DUE, Optional::empty)));
        }
        planner.glances.sort(Comparator.comparing(Glance::need).thenComparing(Glance::seenAt));
        return planner.glances;
    }

    private void recall(ClusterRef ref) {
        State.Seen seen = null;
        try {
            Repository.Held<State> held = commit.records().states.load(ref.name());
            seen = held.value().fromTheFuture(now) ? null : held.value().seen();
            boolean drainsWorkers = held.value().watch().drained().values().stream()
                    .anyMatch(worker -> now.isBefore(worker.at().plus(Duration.ofMinutes(15))));
            if (seen == null || drainsWorkers || (seen.supposed() && need(seen, true) == Need.DUE)) {
                // A cluster that has just been resized is the likeliest to need another resize.
                Need need = held.value().memory().inFlight().isPresent() || drainsWorkers ? Need.URGENT : Need.DUE;
                glances.add(new Glance(ref, Instant.EPOCH, need, Optional::empty));
                return;
            }
            Optional<Policy> policy = deployment.policyOf(seen.description());
            if (policy.isPresent() && !seen.description().pools().isEmpty()) {
                known.add(new Known(held, seen, policy.get()));
            } else {
                glances.add(new Glance(ref, seen.at(), need(seen, policy.isPresent()), Optional::empty));
            }
        } catch (Fault fault) {
            Description last = seen == null ? Description.unknown(ref) : seen.description();
            Mode mode = seen == null ? deployment.mode() : last.mode(deployment.mode());
            Request request = Request.look(ref, Evaluator.TICK);
            Report failed = Report.failed(request, mode, last.policyName().orElse(null), fault, ref.name(), now);
            glances.add(new Glance(ref, now, seen == null ? Need.DUE : need(seen, true), () -> {
                commit.recordFailure(ref.name(), false, failed);
                return Optional.of(failed);
            }));
        }
    }

    private void judgeKnown() {
        List<Measured> measured =
                deployment.measure(known.stream().map(Known::order).toList(), now);
        Evaluator evaluator = new Evaluator(deployment);
        List<Integer> indexes = IntStream.range(0, known.size()).boxed().toList();
        Function<Integer, Glance> judge = index -> judgeSafely(evaluator, known.get(index), measured.get(index));
        // In turn, a batch of ResourceManagers that do not answer would take longer than the function may run.
        glances.addAll(
                known.stream()
                                .anyMatch(one -> one.policy().readYarn() != Source.Use.OFF
                                        || one.policy().readTrino() != Source.Use.OFF)
                        ? Concurrently.map(indexes, judge)
                        : indexes.stream().map(judge).toList());
    }

    private Glance judgeSafely(Evaluator evaluator, Known one, Measured measured) {
        try {
            Glance found = judge(evaluator, one, measured);
            return new Glance(found.ref, found.seenAt, found.need, found.settle, measured.fetched());
        } catch (RuntimeException bug) {
            // A full pass will meet the same trouble and report it, without stopping the rest of the batch.
            return new Glance(one.seen().description().ref(), now, Need.DUE, Optional::empty);
        }
    }

    private Glance judge(Evaluator evaluator, Known one, Measured measured) {
        State.Seen seen = one.seen();
        Description cluster = seen.description();
        State state = one.held().value();
        Request request = Request.look(cluster.ref(), Evaluator.TICK);
        Evaluation evaluation = evaluator.evaluate(measured, one.policy(), state, request, now);
        Decision decision = evaluation.decision();
        Mode mode = cluster.mode(deployment.mode());
        Report report = evaluation.report(request, mode);

        // A source that answers for the first time needs the machines, which only a full pass lists.
        boolean firstContact = evaluation.state().learnt().readsCluster(one.policy())
                && !state.learnt().readsCluster(one.policy());
        Outcome outcome = evaluation.outcome();
        boolean callsWorkers = !outcome.memory().drainingWorkers().isEmpty()
                || !outcome.strayWorkers().isEmpty();
        if (firstContact || (mode == Mode.LIVE && callsWorkers)) {
            return new Glance(cluster.ref(), seen.at(), Need.URGENT, Optional::empty);
        }
        if (decision.acts() && mode == Mode.LIVE) {
            // A resize that was refused a moment ago will be refused again. The quota is better spent on others.
            return state.refusal()
                    .map(error -> report.refusedBefore(error, schedule.nextRead(seen, true)))
                    .map(refused -> new Glance(cluster.ref(), seen.at(), need(seen, true), () -> {
                        commit.followConditions(one.held(), refused);
                        return Optional.of(refused);
                    }))
                    .orElseGet(() -> new Glance(cluster.ref(), seen.at(), Need.URGENT, Optional::empty));
        }
        // Only sizes that the cloud has shown may confirm or end a resize.
        Memory memory = outcome.memoryWithoutCall();
        State next = evaluation
                .state()
                .remembering(seen.supposed() ? memory.withResizes(state.memory().resizes()) : memory, state.call());
        boolean watched = watched(cluster, decision) || awaitsListing(evaluation);
        // A quiet cluster is read on a tick that writes its state anyway.
        Need read = watched || next.worthSaving(state, now) ? need(seen, watched) : Need.NONE;
        // A shadow's wish to act must say whether a rival is attached.
        Need need = decision.acts() && !seen.rivalChecked() ? Need.URGENT : read;
        return new Glance(
                cluster.ref(),
                seen.at(),
                need,
                () -> commit.conclude(one.held(), next, report) ? Optional.of(report) : Optional.empty());
    }

    /** Machines that were never listed, as when that call was throttled, hold a shrink until a full pass lists them. */
    private static boolean awaitsListing(Evaluation seen) {
        Collection<Description.Machine> listed = seen.cluster().machines().values();
        Stream<Pool> workers = seen.cluster().pools().stream().filter(pool -> pool.role() != Role.MASTER);
        return seen.decision().reason() == Reason.NODES_IN_USE
                && seen.snapshot().nodes() != null
                && listed.stream().mapToInt(Description.Machine::units).sum()
                        < workers.mapToInt(Pool::inService).sum();
    }

    private static boolean watched(Description cluster, Decision decision) {
        return decision.acts()
                || SOON_MENDED.contains(decision.reason())
                || cluster.pausedByTag()
                || cluster.pools().stream().anyMatch(pool -> pool.booting() || pool.draining());
    }

    private Need need(State.Seen seen, boolean watched) {
        return now.isBefore(schedule.nextRead(seen, watched)) ? Need.NONE : Need.DUE;
    }
}
