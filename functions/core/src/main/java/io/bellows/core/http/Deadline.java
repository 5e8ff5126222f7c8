package io.bellows.core.http;

import io.bellows.policy.Text;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** When the calls to one cluster's services must have ended. It runs on real time, whatever the deployment's clock. */
public record Deadline(long nanoTime) {
    /** Short enough for a batch of clusters that do not answer to fit in a function's time. */
    private static final Duration FOR_A_CLUSTER = Duration.ofSeconds(8);

    public static Deadline forCluster() {
        return new Deadline(System.nanoTime() + FOR_A_CLUSTER.toNanos());
    }

    long millisLeft() {
        return TimeUnit.NANOSECONDS.toMillis(nanoTime - System.nanoTime());
    }

    String missed() {
        return "it had not answered in full within " + Text.duration(FOR_A_CLUSTER);
    }
}
