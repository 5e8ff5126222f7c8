package io.bellows.engine;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.bellows.engine.internal.Checks;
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
 * @param shuffleMb the output there that a running Spark job or query may read, and any cached blocks. Absent means unknown
 * @param neededBy the application that has most of that data
 * @param oldestUnread when the oldest running application began of which those two figures know nothing
 */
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
        @Nullable Instant oldestUnread) {
    public YarnNode {
        Checks.present(id, "id");
        Checks.present(pool, "pool");
        units = Math.max(1, units);
    }

    /** A healthy node, of which only YARN has been asked. */
    public YarnNode(
            String id,
            String pool,
            int units,
            int containers,
            boolean applicationMaster,
            boolean draining,
            int memoryMb,
            int vcores,
            @Nullable Instant oldestApplication) {
        this(
                id,
                pool,
                units,
                containers,
                applicationMaster,
                draining,
                memoryMb,
                vcores,
                oldestApplication,
                false,
                null,
                null,
                null,
                null);
    }

    public YarnNode asSick() {
        return new YarnNode(
                id,
                pool,
                units,
                containers,
                applicationMaster,
                draining,
                memoryMb,
                vcores,
                oldestApplication,
                true,
                runningTasks,
                shuffleMb,
                neededBy,
                oldestUnread);
    }

    /** The node with what Spark says of it. */
    public YarnNode withSpark(
            @Nullable Integer tasks,
            @Nullable Double dataMb,
            @Nullable String application,
            @Nullable Instant unreadSince) {
        return new YarnNode(
                id,
                pool,
                units,
                containers,
                applicationMaster,
                draining,
                memoryMb,
                vcores,
                oldestApplication,
                sick,
                tasks,
                dataMb,
                application,
                unreadSince);
    }
}
