package io.bellows.engine;

import io.bellows.engine.planning.Stages;
import io.bellows.policy.Policy;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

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

    /** Why the snapshot's metrics are not good enough for the policy to shrink on, if they are not. */
    public static Optional<String> doubt(Policy policy, Snapshot snapshot) {
        return Stages.doubt(policy, snapshot);
    }

    /** What will keep this cluster from shrinking, however idle it is, until someone acts. */
    public static List<String> standingHolds(Policy policy, Snapshot snapshot) {
        return Stages.standingHolds(policy, snapshot);
    }
}
