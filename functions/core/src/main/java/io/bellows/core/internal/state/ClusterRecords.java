package io.bellows.core.internal.state;

import io.bellows.core.Clusters;
import io.bellows.core.Deployment;
import io.bellows.core.Fault;
import io.bellows.core.History;
import io.bellows.core.Log;
import io.bellows.core.Report;
import io.bellows.engine.Decision;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Everything that is kept about clusters: their state, and their history beside it. */
public final class ClusterRecords {
    public final Repository<State> states;

    private final Repository<StoredHistory> histories;
    private final boolean stored;
    private final Log log;

    public ClusterRecords(Deployment deployment) {
        states = Repository.in(deployment.store(), "", State.class, State.BLANK);
        histories = Repository.in(deployment.store(), "history/", StoredHistory.class, StoredHistory.BLANK);
        stored = deployment.store().isPresent();
        log = deployment.log();
    }

    public State state(String id) {
        return states.load(id).value();
    }

    public History history(String id) {
        return histories.load(id).value().read();
    }

    public void pause(String id, State.@Nullable Pause pause, Instant now) {
        // The description is dropped too, since whoever pauses a cluster is likely to change it.
        states.update(id, state -> state.paused(pause).having(state.kept(), null), now);
    }

    /**
     * Saves the state at the end of a pass, and adds the pass to the history if it says something new. False if another
     * pass came first.
     */
    public boolean conclude(Repository.Held<State> held, State state, Report report) {
        History.Entry entry = entryOf(report);
        boolean news = state.last() == null
                || entry.outcome() == Clusters.Receipt.Status.ACCEPTED
                || !gist(entry).equals(gist(state.last()));
        boolean saved = held.save(
                        news
                                ? state.after(entry)
                                : state.passed(report.decision().time()),
                        report.decision().time())
                .isPresent();
        if (saved && news) {
            append(entry);
        }
        return saved;
    }

    /**
     * The same after a call, which has happened whatever becomes of this write. The next pass settles the intent from
     * the live sizes.
     */
    public void concludeCall(Repository.Held<State> held, State state, Report report) {
        try {
            if (!conclude(held, state, report)) {
                append(entryOf(report));
            }
        } catch (Fault fault) {
            log.failure(fault);
        }
    }

    /** Stores a pass that failed, so that {@code status} does not go on showing the last good decision. */
    public void recordFailure(String id, boolean optedIn, Report report) {
        try {
            Repository.Held<State> held = states.load(id);
            if (optedIn || held.value().last() != null) {
                conclude(held, held.value(), report);
            }
        } catch (Fault alsoFailing) {
            log.failure(alsoFailing);
        }
    }

    public void append(History.Entry entry) {
        if (!stored) {
            // Only another process would read it.
            return;
        }
        try {
            histories.update(
                    entry.decision().cluster(),
                    history -> history.plus(entry),
                    entry.decision().time());
        } catch (Fault fault) {
            // The log has the entry, and scaling must not depend on a convenience.
            log.failure(fault);
        }
    }

    private static History.Entry entryOf(Report report) {
        return new History.Entry(
                report.decision(),
                report.mode(),
                report.policy(),
                report.receipt() == null ? null : report.receipt().status(),
                report.fault() == null ? null : report.fault().getMessage());
    }

    /** Entries with the same gist say the same thing. */
    private static List<?> gist(History.Entry entry) {
        Decision decision = entry.decision();
        Decision.Sizes sizes = decision.sizes();
        return Arrays.asList(
                decision.action(),
                decision.reason(),
                decision.targets(),
                entry.mode(),
                entry.policy(),
                entry.outcome(),
                sizes == null ? null : List.of(sizes.requested(), sizes.wanted()));
    }
}
