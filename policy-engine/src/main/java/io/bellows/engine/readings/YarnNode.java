package io.bellows.engine.readings;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One worker, as the ResourceManager sees it.
 *
 * @param id the name by which the cloud knows the machine
 * @param units what the machine counts for in its pool
 * @param oldestApplication when the oldest application that still runs on the cluster began
 * @param sick whether YARN marks it unhealthy or lost, and so gives it no work
 * @param runningTasks the Spark tasks that run there. Absent means unknown, not zero
 * @param shuffleMb the output there that Spark may still read, and any cached blocks. Absent means unknown
 * @param neededBy the application that needs that data longest
 * @param neededUntil when that data expires, if all the jobs that used it have ended
 * @param steadyFor an application whose containers or blocks there would not leave if the node were drained
 * @param oldestUnread when the oldest running application began of which those two figures know nothing
 */
@RecordBuilder
public record YarnNode(
        String id,
        String pool,
        int units,
        int containers,
        boolean applicationMaster,
        boolean draining,
        int memoryMb,
        int vcores,
        @Nullable Instant oldestApplication,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean sick,
        @Nullable Integer runningTasks,
        @Nullable Double shuffleMb,
        @Nullable String neededBy,
        @Nullable Instant neededUntil,
        @Nullable Instant oldestUnread,
        @Nullable String steadyFor)
        implements YarnNodeBuilder.With {
    public YarnNode {
        Checks.present(id, "id");
        Checks.present(pool, "pool");
        units = Math.max(1, units);
    }

    /** Whether Spark was asked what it has on the node. */
    public boolean askedOfSpark() {
        return runningTasks != null && shuffleMb != null;
    }

    /** Whether Spark's answer covers every application that may have used the node. */
    public boolean knownFromSpark() {
        return askedOfSpark() && oldestUnread == null;
    }

    /** The node with what Spark says of it. */
    public YarnNode withSpark(
            @Nullable Integer tasks,
            @Nullable Double dataMb,
            @Nullable String application,
            @Nullable Instant until,
            @Nullable Instant unreadSince) {
        return with().runningTasks(tasks)
                .shuffleMb(dataMb)
                .neededBy(application)
                .neededUntil(until)
                .oldestUnread(unreadSince)
                .build();
    }
}
