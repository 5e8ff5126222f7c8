package io.bellows.bench;

import io.bellows.policy.Coded;

/** The ordinary applications that real Spark runs while Bellows scales it. Each is named as in {@code Applications}. */
enum Situation implements Coded {
    GROWTH(""),
    LOOP(""),
    ITERATOR(""),
    CHECKPOINT(Situation.SERVED_BLOCKS),
    DISK_CACHE(Situation.SERVED_BLOCKS),
    SQL(""),
    /** The pause between its two jobs is longer than {@code keepShuffleFor}, and EMR is slow to remove the nodes. */
    TAKE_BACK(""),
    STREAM(Situation.FIXED_EXECUTORS),
    FIXED(Situation.FIXED_EXECUTORS),
    SESSION("spark.submit.deployMode=client"),
    /** An idle session fills the core node, so this one's master has to wait for a task node. */
    SECOND_APPLICATION("spark.driver.memoryOverhead=512m"),
    /** It runs one job, and then stays open. */
    NOTEBOOK("");

    private static final String SERVED_BLOCKS = "spark.shuffle.service.fetch.rdd.enabled=true";
    private static final String FIXED_EXECUTORS = "spark.dynamicAllocation.enabled=false\nspark.executor.instances=3";

    /** What it adds to Spark's configuration. */
    final String settings;

    Situation(String settings) {
        this.settings = settings;
    }

    /** Whether its executors stay until it ends, so that no drain of their nodes could finish. */
    boolean holdsItsExecutors() {
        return this == STREAM || this == FIXED || this == SESSION;
    }
}
