package io.bellows.engine;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.bellows.engine.readings.Checks;
import io.bellows.policy.Coded;
import io.bellows.policy.Policy;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's condition, apart from its pools.
 *
 * @param detail why the cluster is unavailable or updating
 * @param doubt why the cloud's figures may be out of date, which blocks scale-in
 * @param nativeAutoscaler the cloud's own autoscaler, if one is attached
 * @param paused who paused the cluster, and until when
 * @param operation what became of the last call, on a cloud that tracks calls
 * @param canOverrideResize whether a new target replaces an unfinished resize, taking back a drain or withdrawing an
 *     order
 * @param coreFloor the fewest nodes that a core pool may have, if the pool does not state its own floor
 * @param broken whether the cluster will stay unavailable until a person repairs it
 * @param drainWaitsFor what a draining node waits for before it leaves. A snapshot that does not say is read as {@code shuffle}
 * @param ownDrainSeconds the graceful decommission timeout that the cluster is set up with
 * @param shadow whether Bellows only watches, so that its decisions are not carried out
 * @param engines those installed whose work Bellows cannot read, such as HBase
 */
@RecordBuilder
public record Cluster(
        @JsonProperty(required = true) Cloud cloud,
        @JsonProperty(required = true) String id,
        @JsonProperty(required = true) State state,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean canCancelDrain,
        @Nullable String detail,
        @Nullable String doubt,
        @Nullable String nativeAutoscaler,
        @Nullable String paused,
        @Nullable Operation operation,
        Boolean canOverrideResize,
        Integer coreFloor,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean broken,
        DrainWaitsFor drainWaitsFor,
        @Nullable Integer ownDrainSeconds,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> engines,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean shadow)
        implements ClusterBuilder.With {
    /** What keeps a draining node in the cluster, until the drain's timeout. */
    public enum DrainWaitsFor implements Coded {
        /** Only its running containers, so any shuffle data on it is lost. */
        CONTAINERS,
        /** Its containers and its shuffle data. */
        SHUFFLE,
        /** Every application that has run on it. */
        APPLICATIONS
    }

    /** Whether the cloud accepts a resize now. */
    public enum State implements Coded {
        RUNNING,
        UPDATING,
        UNAVAILABLE
    }

    /** A long-running call. */
    public record Operation(
            String id, boolean done, @Nullable String failure) {}

    public Cluster {
        Checks.present(cloud, "cloud");
        Checks.present(id, "id");
        Checks.present(state, "state");
        // What a snapshot does not say is taken to be as usual on its cloud. Nothing else in the engine asks which.
        canOverrideResize = requireNonNullElse(canOverrideResize, cloud == Cloud.EMR);
        coreFloor = requireNonNullElse(coreFloor, cloud == Cloud.EMR ? 1 : 2);
        drainWaitsFor = requireNonNullElse(drainWaitsFor, DrainWaitsFor.SHUFFLE);
        engines = Checks.list(engines);
    }

    public static Cluster of(Cloud cloud, String id, State state, @Nullable String detail) {
        return ClusterBuilder.builder()
                .cloud(cloud)
                .id(id)
                .state(state)
                .detail(detail)
                .build();
    }

    /** Keeps any doubt that the cluster has already. */
    public Cluster doubting(@Nullable String why) {
        return doubt == null ? withDoubt(why) : this;
    }

    public Cluster inState(State newState, @Nullable String why, boolean needsRepair) {
        return withState(newState).withDetail(why).withBroken(needsRepair);
    }

    /** Whether something else decides the cluster's size. */
    public boolean onlyWatched() {
        return shadow || nativeAutoscaler != null;
    }

    /** Whether Bellows must leave the cluster alone. */
    public boolean offLimits() {
        return paused != null || nativeAutoscaler != null;
    }

    /** Whether a drain that has begun can be ended, so that its nodes stay. */
    public boolean canTakeBack() {
        return canCancelDrain || canOverrideResize;
    }

    /** The timeout of a drain for which nobody has stated one. */
    public Duration usualDrain() {
        return Duration.ofSeconds(Math.max(Policy.LONGEST_DRAIN.toSeconds(), requireNonNullElse(ownDrainSeconds, 0)));
    }
}
