package io.bellows.core.passes;

import io.bellows.core.alerts.Announcer;
import io.bellows.core.reports.Report;
import io.bellows.core.state.ClusterRecords;
import io.bellows.core.state.State;

/** The end of every pass: its entry in the history if it is news, and the messages that are due. */
record Conclusion(Announcer announcer, ClusterRecords records, boolean news, Report pass) implements Effect {
    @Override
    public State plan(State before) {
        State watching = before.withWatch(announcer.watch);
        return news
                ? watching.after(pass.entry())
                : watching.passed(pass.decision().time());
    }

    @Override
    public Done perform(State saved, Report report) {
        if (news) {
            records.append(report.entry());
        }
        return new Done(announcer.deliver().map(told -> state -> state.withWatch(told.apply(state.watch()))), report);
    }
}
