package io.bellows.engine;

import io.bellows.engine.planning.Stages;
import io.bellows.policy.Policy;
import java.time.Instant;

/** Decides. Live passes, shadow passes, dry runs, replays and simulations all call {@link #decide}. */
public final class Engine {
    private Engine() {}

    /** The same arguments always give the same outcome, and none of them is changed. */
    public static Outcome decide(Policy policy, Snapshot snapshot, Memory memory) {
        return Stages.decide(policy, snapshot, memory, snapshot.time());
    }

    /** What would be decided if the same load were met at another time, so that only schedules and warm floors differ. */
    public static Decision decideAt(Instant time, Policy policy, Snapshot snapshot, Memory memory) {
        return Stages.decide(policy, snapshot, memory, time).decision().withTime(time);
    }
}
