package io.bellows.faults;

import java.util.Set;

/** A mistake that can be planted between the reconciler and the cloud, to show that the simulation notices. */
enum Bug {
    NONE,
    UNCONDITIONAL_WRITE,
    DROPPED_TIMEOUT,
    OLD_METRICS_DATED_NOW,
    COOLDOWN_NOT_STORED,
    NODE_NAMES_MIXED_UP(Kind.YARN, Kind.SPARK),
    NOTHING_READ_AS_IDLE,
    KEEPS_NOT_STORED(Kind.YARN, Kind.SPARK),
    EMPTY_LIST_BELIEVED(Kind.YARN, Kind.SPARK),
    DRAIN_NOT_TAKEN_BACK(Kind.TRINO),
    SILENCE_READ_AS_STOPPED(Kind.TRINO),
    MESSAGE_NOT_SENT,
    MESSAGE_NOT_REMEMBERED;

    /** What a history must have for this mistake to matter. */
    final Set<Kind> needs;

    Bug(Kind... needs) {
        this.needs = Set.of(needs);
    }
}
