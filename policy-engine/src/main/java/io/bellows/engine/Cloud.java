package io.bellows.engine;

import io.bellows.policy.Coded;

/** Where a cluster runs. */
public enum Cloud implements Coded {
    EMR,
    DATAPROC
}
