package io.bellows.core.state;

import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.store.Repository;
import io.bellows.core.store.Store;
import io.bellows.engine.Decision;
import io.bellows.engine.Reason;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Everything that is kept about clusters: their state, and their history beside it. */
public final class ClusterRecords {
    private static final String ALL = "all";

    /** What holds for every cluster of the deployment, also for those that start later. */
    record Everything(State.@Nullable Pause pause) {}

    public final Repository<State> states;

    public final Jobs jobs;
    private final Repository<StoredHistory> histories;
    private final Repository<Everything> everything;
    private final Mode mode;
    private final boolean stored;
    private final Consumer<Fault> failures;

    /** {@code failures} hears of those that must stop nothing. */
    public ClusterRecords(Optional<Store> store, Mode mode, Consumer<Fault> failures) {
        states = Repository.in(store, "", State.class, State.BLANK);
        histories = Repository.in(store, "history/", StoredHistory.class, StoredHistory.BLANK);
        everything = Repository.in(store, "index/", Everything.class, new Everything(null));
        jobs = new Jobs(store);
        this.mode = mode;
        this.stored = store.isPresent();
        this.failures = failures;
    }

    public State state(String id) {
        return states.load(id).value();
    }

    /** Over all the runs of the cluster's job that are still stored. */
    public Watched watched(String id) {
        Watch own = state(id).watch();
        return Stream.ofNullable(own.job())
                .flatMap(job -> jobs.runsOf(job).stream())
                .map(Jobs.Run::id)
                .filter(other -> !other.equals(id))
                .map(other -> state(other).watch().watched())
                .reduce(own.watched(), Watched::plus);
    }

    public History history(String id) {
        return histories.load(id).value().read();
    }

    public Optional<State.Pause> pauseOfAll(Instant now) {
        return Optional.ofNullable(everything.load(ALL).value().pause()).filter(pause -> now.isBefore(pause.until()));
    }

    /** Returns the longer pause that this one replaces, if there is one. A record that is corrupt is replaced too. */
    public Optional<State.Pause> pauseAll(Optional<State.Pause> pause, Instant now) {
        for (int attempt = 0; attempt < Repository.ATTEMPTS; attempt++) {
            Repository.Held<Everything> held = everything.loadOrBlank(ALL);
            if (held.amend(new Everything(pause.orElse(null)), now).isPresent()) {
                return pause.flatMap(added -> Optional.ofNullable(held.value().pause())
                        .filter(old -> old.until().isAfter(added.until())));
            }
        }
        throw new Fault(Fault.Cause.UNAVAILABLE, "other writers keep changing the pause of all clusters");
    }

    /** Forgets what the engine remembers, also where that cannot be read. A pause, warm floors and drained workers are kept if they can be. */
    public void reset(String id, String signature, Instant now) {
        Repository.Held<State> held = states.loadOrBlank(id);
        State fresh = State.BLANK
                .withPause(held.value().pause())
                .withWatch(held.value().watch());
        if (held.save(fresh, now).isEmpty()) {
            throw new Fault(Fault.Cause.UNAVAILABLE, "a pass changed the state at the same time; try again");
        }
        note(id, Reason.STATE_RESET, "an operator reset the stored state" + signature, now);
    }

    /** Adds to the history something that a person did, other than a resize. */
    public void note(String id, Reason reason, String words, Instant now) {
        append(new History.Entry(Decision.hold(now, id, reason, words), mode, null, null, null));
    }

    /** A pause is in the history at once. The first pass that meets it takes its place there, and the next decision marks its end. */
    public void notePause(String id, State.@Nullable Pause pause, Instant now) {
        if (pause != null) {
            note(id, Reason.PAUSED, pause.why() + ", until " + pause.until(), now);
        } else if (endsWithUnseenPause(id)) {
            note(id, Reason.RESUMED, "an operator ended the pause", now);
        }
    }

    private boolean endsWithUnseenPause(String id) {
        try {
            return histories.load(id).value().endsWithUnseenPause();
        } catch (Fault fault) {
            // The pause has ended, whatever is wrong with the history.
            failures.accept(fault);
            return false;
        }
    }

    public void pause(String id, State.@Nullable Pause pause, Instant now) {
        // The description is dropped too, since whoever pauses a cluster is likely to change it.
        states.update(id, state -> state.withPause(pause).withSeen(null), now);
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
            failures.accept(fault);
        }
    }
}
