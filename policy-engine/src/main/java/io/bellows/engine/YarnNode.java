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
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean sick) {
    public YarnNode {
        Checks.present(id, "id");
        Checks.present(pool, "pool");
        units = Math.max(1, units);
    }

    /** A healthy node. */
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
        this(id, pool, units, containers, applicationMaster, draining, memoryMb, vcores, oldestApplication, false);
    }
}
