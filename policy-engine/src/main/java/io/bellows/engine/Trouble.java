package io.bellows.engine;

import io.bellows.policy.Coded;

/** The conditions that a cluster can be in. Each shows at once, and is announced when it has lasted its time. */
public enum Trouble implements Coded {
    BLIND(10, "Bellows cannot trust what it sees, so it will not shrink the cluster and may miss a backlog"),
    FAILING(10, "Bellows cannot scale the cluster"),
    STUCK(5, "a resize is past its deadline, or the cluster needs repair"),
    AT_MAXIMUM(30, "the cluster is as large as its policy allows, and work is waiting"),
    FALLBACK(30, "a preferred pool cannot deliver, so another stands in for it"),
    CONTESTED(5, "something else keeps resizing the cluster"),
    SICK_NODES(15, "some nodes run but can do no work"),
    STARVED(0, "work has waited 15 minutes, and a limit or a shortage keeps Bellows from adding nodes"),
    DEGRADED(10, "a source that Bellows relies on does not answer, so it keeps every node that may be needed");

    public final int minutes;
    public final String meaning;

    Trouble(int minutes, String meaning) {
        this.minutes = minutes;
        this.meaning = meaning;
    }

    /** Whether it is Bellows' own trouble, which is worth a message also where Bellows only watches. */
    public boolean isBellowsOwn() {
        return this == BLIND || this == FAILING || this == DEGRADED;
    }
}
