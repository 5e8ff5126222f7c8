package io.bellows.core.state;

import io.bellows.core.BadInput;
import io.bellows.core.Fault;
import io.bellows.core.alerts.Announcer;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.passes.Deployment;
import io.bellows.core.reports.Log;
import io.bellows.core.reports.Report;
import io.bellows.core.settings.Settings;
import io.bellows.core.store.FolderStore;
import io.bellows.core.store.Repository;
import io.bellows.engine.Decision;
import io.bellows.engine.Reason;
import io.bellows.policy.Text;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Everything that is kept about clusters: their state, and their history beside it. */
public final class ClusterRecords {
    private static final String ALL = "all";

    /** What holds for every cluster of the deployment, also for those that start later. */
    record Everything(State.@Nullable Pause pause) {}

    public final Repository<State> states;

    private final Repository<StoredHistory> histories;
    private final Repository<Everything> everything;
    private final Deployment deployment;
    private final boolean stored;
    private final Log log;

    public ClusterRecords(Deployment deployment) {
        states = Repository.in(deployment.store(), "", State.class, State.BLANK);
        histories = Repository.in(deployment.store(), "history/", StoredHistory.class, StoredHistory.BLANK);
        everything = Repository.in(deployment.store(), "index/", Everything.class, new Everything(null));
        this.deployment = deployment;
        stored = deployment.store().isPresent();
        log = deployment.log();
    }

    /** The records that the function keeps. Throws {@link BadInput} if the settings do not lead to them. */
    public static ClusterRecords shared(Deployment deployment) {
        whyNotShared(deployment).ifPresent(why -> {
            throw new BadInput(why);
        });
        return new ClusterRecords(deployment);
    }

    /** Why the settings cannot lead to the function's records, if that is plain without a call. */
    public static Optional<String> whyNotShared(Deployment deployment) {
        return deployment.store().isEmpty()
                ? Optional.of("set " + Settings.STATE
                        + ", or the deployment's 'state', to where the function keeps its state")
                : FolderStore.missing(deployment.store())
                        .map(
                                folder -> Settings.STATE + " is " + Text.quote(folder.toString())
                                        + ", and there is no such folder; for a table or a bucket, write dynamodb://TABLE or gs://BUCKET");
    }

    public State state(String id) {
        return states.load(id).value();
    }

    public History history(String id) {
        return histories.load(id).value().read();
    }

    public Optional<State.Pause> pauseOfAll(Instant now) {
        return Optional.ofNullable(everything.load(ALL).value().pause()).filter(pause -> now.isBefore(pause.until()));
    }

    public void pauseAll(Optional<State.Pause> pause, Instant now) {
        everything.update(ALL, before -> new Everything(pause.orElse(null)), now);
    }

    /** Forgets what the engine remembers, also where that cannot be read. A pause, warm floors and drained workers are kept if they can be. */
    public void reset(String id, String signature, Instant now) {
        Repository.Held<State> held = states.loadOrBlank(id);
        if (held.save(
                        State.BLANK
                                .withPause(held.value().pause())
                                .withWatch(held.value().watch()),
                        now)
                .isEmpty()) {
            throw new Fault(Fault.Cause.UNAVAILABLE, "a pass changed the state at the same time; try again");
        }
        note(id, Reason.STATE_RESET, "an operator reset the stored state" + signature);
    }

    /** Adds to the history something that a person did, other than a resize. */
    public void note(String id, Reason reason, String words) {
        append(new History.Entry(
                Decision.hold(deployment.now(), id, reason, words), deployment.mode(), null, null, null));
    }

    /** A pause is in the history at once. The first pass that meets it takes its place there, and the next decision marks its end. */
    public void notePause(String id, State.@Nullable Pause pause) {
        if (pause != null) {
            note(id, Reason.PAUSED, pause.why() + ", until " + pause.until());
        } else if (endsWithUnseenPause(id)) {
            note(id, Reason.RESUMED, "an operator ended the pause");
        }
    }

    private boolean endsWithUnseenPause(String id) {
        try {
            return histories.load(id).value().endsWithUnseenPause();
        } catch (Fault fault) {
            // The pause has ended, whatever is wrong with the history.
            log.failure(fault);
            return false;
        }
    }

    public void pause(String id, State.@Nullable Pause pause, Instant now) {
        // The description is dropped too, since whoever pauses a cluster is likely to change it.
        states.update(id, state -> state.withPause(pause).withSeen(null), now);
    }

    /**
     * Saves the state at the end of a pass, and adds the pass to the history if it says something new. False if another
     * pass came first.
     */
    public boolean conclude(Repository.Held<State> held, State before, Report report) {
        Announcer announcer =
                new Announcer(deployment, before.watch(), report, before.watch().name());
        return conclude(held, before.withWatch(announcer.watch), report, announcer);
    }

    private boolean conclude(Repository.Held<State> held, State state, Report report, Announcer announcer) {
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
        if (saved) {
            deliver(announcer, report);
        }
        return saved;
    }

    /** For a look that only repeats the last decision, which stays in the state as it is. Its conditions still age and page. */
    public void followConditions(Repository.Held<State> held, Report report) {
        Watch before = held.value().watch();
        Announcer announcer = new Announcer(deployment, before, report, before.name());
        held.save(held.value().withWatch(announcer.watch), report.decision().time())
                .ifPresent(saved -> deliver(announcer, report));
    }

    private void deliver(Announcer announcer, Report report) {
        try {
            announcer
                    .deliver()
                    .ifPresent(told -> states.update(
                            report.decision().cluster(),
                            state -> state.withWatch(told.apply(state.watch())),
                            report.decision().time()));
        } catch (Fault unsaved) {
            // The message will be sent again, which is better than not at all.
            log.failure(unsaved);
        }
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

    /** Announces the end of any condition of a cluster that has ended, or has opted out. */
    public void retire(Report report) {
        Repository.Held<State> held = states.load(report.decision().cluster());
        if (!held.value().watch().episodes().isEmpty()) {
            conclude(held, held.value(), report);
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
                decision.conditions(),
                sizes == null ? null : List.of(sizes.requested(), sizes.wanted()));
    }
}
