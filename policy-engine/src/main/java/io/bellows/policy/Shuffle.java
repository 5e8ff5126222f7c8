package io.bellows.policy;

/** Where a cluster's jobs keep the data that one stage hands to the next. */
public enum Shuffle implements Coded {
    /** On the workers' own disks, so that removing an idle worker can make a job redo its work. */
    LOCAL,
    /** Not on the workers that Bellows resizes. */
    REMOTE
}
