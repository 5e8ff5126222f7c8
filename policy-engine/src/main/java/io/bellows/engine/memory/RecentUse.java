package io.bellows.engine.memory;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.bellows.engine.readings.Checks;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the cloud's totals have lately shown, where it is not known what runs on each node.
 *
 * @param peaks how many nodes' worth of memory has been in use, without the peaks that a later and larger one hides
 * @param touched the most nodes that can have run tasks at one time since an application last ended
 * @param applications how many were running at the newest point
 * @param taskSeenAt the newest point at which anything but application masters ran
 * @param sampledAt the newest point of all
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record RecentUse(
        List<Peak> peaks,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) int touched,
        @Nullable Integer applications,
        @Nullable Instant taskSeenAt,
        @Nullable Instant sampledAt) {
    public static final RecentUse NONE = new RecentUse(List.of(), 0, null, null, null);

    /** How long the data of one stage is taken to be needed, once any application has ended. */
    public static final Duration WINDOW = Duration.ofMinutes(45);

    public RecentUse {
        peaks = Checks.list(peaks);
    }
}
