package io.bellows.core;

import io.bellows.policy.Coded;

/** Whether a pass may resize. */
public enum Mode implements Coded {
    LIVE,
    /** A deployment that is live only for the clusters whose tag asks for it. */
    OPT_IN,
    SHADOW,
    DRY_RUN
}
