package io.bellows.core.passes;

import io.bellows.core.alerts.Announcer;
import io.bellows.core.reports.Report;
import io.bellows.core.state.ClusterRecords;
import io.bellows.core.state.State;
import java.time.Instant;

/** The end of every pass: its entry in the history if it is news, and the messages that are due. */
record Conclusion(Announcer announcer, ClusterRecords records, State stored, boolean news, Report pass)
        implements Effect {
    @Override
    public State plan(State before) {
        State watching = before.withWatch(announcer.watch);
        Instant now = pass.decision().time();
        if (news) {
            return watching.after(pass.entry());
        }
        return pass.trigger().equals(Evaluator.TICK) && !watching.worthSaving(stored, now)
                ? stored
                : watching.passed(now);
    }

    @Override
    public Done perform(State saved, Report report) {
        if (news) {
            records.append(report.entry());
        }
        return new Done(announcer.deliver().map(told -> state -> state.withWatch(told.apply(state.watch()))), report);
    }
}
