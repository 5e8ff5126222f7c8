package io.bellows.engine.readings;

import io.bellows.policy.Coded;

/** What became of one of the cluster's own services in this look. */
public enum SourceState implements Coded {
    /** It is not installed. */
    ABSENT,
    /** The policy turns it off. */
    OFF,
    READ,
    /** It has never answered, and the policy does not demand it. */
    NEVER_REACHED,
    /** It did not answer, although it has before or the policy demands it. */
    LOST
}
