package io.bellows.faults;

/** A mistake that can be planted between the reconciler and the cloud, to show that the simulation notices. */
enum Bug {
    NONE,
    UNCONDITIONAL_WRITE,
    DROPPED_TIMEOUT,
    OLD_METRICS_DATED_NOW,
    COOLDOWN_NOT_STORED,
    NODE_NAMES_MIXED_UP,
    NOTHING_READ_AS_IDLE,
    KEEPS_NOT_STORED,
    EMPTY_LIST_BELIEVED,
    DRAIN_NOT_TAKEN_BACK,
    SILENCE_READ_AS_STOPPED,
    MESSAGE_NOT_SENT,
    MESSAGE_NOT_REMEMBERED
}
