package io.bellows.core.passes;

import io.bellows.core.BadInput;
import io.bellows.core.cloud.Description;
import io.bellows.core.state.ClusterRecords;
import io.bellows.engine.Reason;
import io.bellows.engine.readings.WarmFloor;
import java.time.Duration;
import java.time.Instant;

/** Floors that expire. */
public final class Warming {

    private Warming() {}

    public static WarmFloor floor(int min, Duration length, Author author, Instant now) {
        if (min < 0 || length.isZero() || length.compareTo(WarmFloor.LONGEST) > 0) {
            throw new BadInput(
                    "a warm floor needs a min from 0 up, and lasts from 1s to 24h; for longer, give the policy a schedule");
        }
        return new WarmFloor(min, now.plus(length), author.signature());
    }

    public static void store(Deployment deployment, Description cluster, WarmFloor floor) {
        ClusterRecords records = deployment.records();
        records.states.update(
                cluster.id(),
                state -> state.withWatch(state.watch().warmed(floor, deployment.now())),
                deployment.now());
        String what = floor.min() == 0
                ? "an operator ended the warm floors"
                : "an operator asked for a warm floor of " + floor.min() + " until " + floor.until();
        records.note(cluster.id(), Reason.WARMED, what + floor.why(), deployment.now());
    }
}
