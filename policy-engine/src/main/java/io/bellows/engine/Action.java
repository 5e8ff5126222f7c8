package io.bellows.engine;

import io.bellows.policy.Coded;

/** What a decision asks the cloud to do. */
public enum Action implements Coded {
    HOLD,
    SCALE_OUT,
    SCALE_IN,
    CANCEL_DRAIN,
    /** Withdraws an order that is not being met, and moves it to other pools where it can. */
    REROUTE
}
