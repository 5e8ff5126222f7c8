package io.bellows.engine;

import io.bellows.policy.Coded;

/** Why a decision is what it is. The codes are stable, and {@code docs/reasons.md} explains each. */
public enum Reason implements Coded {
    // Resizes.
    RULE_FIRED,
    DEMAND,
    FORECAST,
    DATAPROC_ALGORITHM,
    BELOW_MINIMUM,
    ABOVE_MAXIMUM,
    ORDER_WITHDRAWN,
    RETURNING_TO_PREFERRED,
    DRAIN_TAKEN_BACK,

    // What an operator did. These appear only in the history.
    MANUAL_RESIZE,
    WARMED,
    RESUMED,
    STATE_RESET,
    // Nothing to do, or not yet.
    STEADY,
    COOLDOWN,
    RECENT_PEAK,
    AWAITING_DATAPOINT,
    RESIZE_IN_PROGRESS,
    RESIZE_UNCONFIRMED,
    AT_MAXIMUM,
    AT_MINIMUM,
    POOL_FLOOR,
    NO_POOL_AVAILABLE,
    // Guards.
    STALE_DATA,
    WORK_WAITING,
    SCALE_IN_HELD,
    HDFS_GUARD,
    NODES_IN_USE,
    UNSEEN_WORK,
    POOL_AMBIGUOUS,
    OUTSIDE_CHANGE,
    CONTESTED,
    GROWTH_NOT_HELPING,
    // The cluster or its operator.
    CLUSTER_UNAVAILABLE,
    CLUSTER_UPDATING,
    DRAIN_BLOCKS_GROWTH,
    NATIVE_AUTOSCALER,
    PAUSED,
    FROZEN,
    NO_MANAGED_POOLS,
    NODE_SIZE_UNKNOWN,
    RESIZE_STUCK,
    RESIZE_FAILED,
    // Passes that end before the engine is asked.
    NOT_OPTED_IN,
    OVERRIDE_REFUSED,
    CLUSTER_GONE,
    POLICY_INVALID,
    STATE_UNREADABLE,
    CONCURRENT_PASS,
    CLOUD_ERROR,
    INTERNAL_ERROR
}
