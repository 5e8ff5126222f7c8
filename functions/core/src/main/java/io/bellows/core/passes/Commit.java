package io.bellows.core.passes;

import io.bellows.core.Fault;
import io.bellows.core.alerts.Announcer;
import io.bellows.core.reports.Report;
import io.bellows.core.state.ClusterRecords;
import io.bellows.core.state.State;
import io.bellows.core.store.Repository;
import io.bellows.engine.Decision;
import java.util.Optional;

/** Saves what is planned, performs it, and saves the answer. Of two passes that race, only the one whose plan is saved acts. */
public record Commit(Deployment deployment, ClusterRecords records) {
    private record Performed(Repository.Held<State> saved, Effect.Done done) {}

    private static Optional<Performed> saveThenAct(
            Repository.Held<State> held, State state, Effect effect, Report report) {
        return held.save(effect.plan(state), report.decision().time())
                .map(saved -> new Performed(saved, effect.perform(saved.value(), report)));
    }

    /** Carries the effect out, and concludes the pass. Nothing if another pass wrote the state first. */
    Optional<Report> carryOut(Repository.Held<State> held, State state, Effect effect, Report report) {
        return saveThenAct(held, state, effect, report).map(performed -> {
            Report answered = performed.done().report();
            // The call has happened whatever becomes of this write. The next pass settles it from the live sizes.
            quietly(() -> {
                State after = performed.done().after(performed.saved().value());
                if (!conclude(performed.saved(), after, answered)) {
                    records.append(answered.entry());
                }
            });
            return answered;
        });
    }

    /** Carries out an effect after which the pass has nothing to save. False if another pass wrote the state first. */
    boolean finishWith(Repository.Held<State> held, State state, Effect effect, Report report) {
        Optional<Performed> performed = saveThenAct(held, state, effect, report);
        // An answer that is not saved has the effect repeated, which is better than not at all.
        Decision decision = report.decision();
        performed
                .flatMap(one -> one.done().answer())
                .ifPresent(answer -> quietly(() -> records.states.update(decision.cluster(), answer, decision.time())));
        return performed.isPresent();
    }

    /** Saves the state at the end of a pass, adds to the history, and announces conditions. False if another pass came first. */
    public boolean conclude(Repository.Held<State> held, State state, Report report) {
        return conclude(held, state, state.isNews(report.entry()), report);
    }

    /** For a look that only repeats the last decision, which stays in the state as it is. Its conditions still age and page. */
    public void followConditions(Repository.Held<State> held, Report report) {
        conclude(held, held.value(), false, report);
    }

    /** Stores a pass that failed, so that {@code status} does not go on showing the last good decision. */
    public void recordFailure(String id, boolean optedIn, Report report) {
        quietly(() -> {
            Repository.Held<State> held = records.states.load(id);
            if (optedIn || held.value().last() != null) {
                conclude(held, held.value(), report);
            } else {
                Optional.ofNullable(report.fault())
                        .filter(fault -> !fault.mayPass())
                        .ifPresent(deployment.log()::failure);
            }
        });
    }

    /** Announces the end of any condition of a cluster that has ended, or has opted out. */
    void retire(Report report) {
        Repository.Held<State> held = records.states.load(report.decision().cluster());
        if (!held.value().watch().episodes().isEmpty()) {
            conclude(held, held.value(), report);
        }
    }

    private boolean conclude(Repository.Held<State> held, State state, boolean news, Report report) {
        Announcer announcer = new Announcer(deployment.audience(), deployment.log(), state, report);
        return finishWith(held, state, new Conclusion(announcer, records, held.value(), news, report), report);
    }

    /** Logs a failure, which must stop nothing. */
    public void quietly(Runnable step) {
        try {
            step.run();
        } catch (Fault fault) {
            deployment.log().failure(fault);
        }
    }
}
