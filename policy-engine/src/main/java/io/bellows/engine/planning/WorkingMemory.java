package io.bellows.engine.planning;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.bellows.engine.Intent;
import io.bellows.engine.Memory;
import io.bellows.engine.memory.FallbackState;
import io.bellows.engine.memory.Keeps;
import io.bellows.engine.memory.LoadTrend;
import io.bellows.engine.memory.NodeActivity;
import io.bellows.engine.memory.Peak;
import io.bellows.engine.memory.Protection;
import io.bellows.engine.memory.UnhelpfulGrowthDetector;
import io.bellows.engine.readings.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The content of a {@link Memory}. The fields' names are part of the stored state format.
 *
 * <p>Each part has one owner, which is the only class that writes it; a test holds the code to that. Every value is
 * immutable, so an owner changes a part by replacing it. The parts are listed in the order in which a decision runs
 * their owners, and a stage may rely on what the stages before it have written.
 */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public final class WorkingMemory implements Cloneable {
    /** Nodes on order: when the wait began, when a node last arrived, and how many ran then. */
    public record Wait(
            @JsonProperty(required = true) Instant began,
            @JsonProperty(required = true) Instant since,
            int running) {}

    // Owned by ResizeTracker.

    public @Nullable Intent intent;

    /** Each managed pool's requested size as last seen, against which outside changes show. */
    public Map<String, Integer> requested = Map.of();

    public Map<String, Wait> waits = Map.of();
    public @Nullable Instant drainDeadline;

    /** Rules use only datapoints that are newer than this time and the next two. */
    public @Nullable Instant grownAt;

    public @Nullable Instant settledAt;
    public @Nullable Instant firedOn;
    public @Nullable Instant growthCooldownEnd;
    public @Nullable Instant shrinkCooldownEnd;
    public @Nullable Instant resizedAt;
    public @Nullable Instant outsideChangeAt;

    /** Recent outside changes that each followed a resize of ours. */
    @JsonSetter(nulls = Nulls.AS_EMPTY)
    public List<Instant> reversals = List.of();

    /** How long nodes have lately taken from their order to their first work. */
    public @Nullable Duration bootTime;

    // These are the parts of a Protection.

    @Nullable
    Instant nodesSeenAt;

    @Nullable
    Instant idleSince;

    @Nullable
    Instant spentAt;

    @Nullable
    Instant unwatchedAt;

    Map<String, Instant> busyAt = Map.of();

    @JsonSetter(nulls = Nulls.SKIP)
    public Keeps keeps = Keeps.NONE;

    @JsonSetter(nulls = Nulls.AS_EMPTY)
    List<String> answered = List.of();

    // Owned by TakeBack.

    public @Nullable Instant takenBackAt;

    // Owned by PoolFloors.

    public Map<String, Integer> floors = Map.of();

    // Owned by FleetMarkets.

    /** The spot markets of fleets that have been seen with capacity. */
    @JsonSetter(nulls = Nulls.AS_EMPTY)
    public List<String> spotMarkets = List.of();

    // Owned by PoolFallback.

    @JsonProperty("detours")
    public Map<String, FallbackState> fallbacks = Map.of();

    // Owned by NodeSizes.

    public @Nullable Resources learntNode;

    /** What the sizes that are estimated from instance types must be multiplied by. */
    public @Nullable Double estimateCorrection;

    // Owned by DemandProposer.

    public @Nullable LoadTrend trend;
    public @Nullable UnhelpfulGrowthDetector stall;

    // Owned by ShufflePatience.

    /** The sizes that the work has lately needed, without those that a later and larger one makes irrelevant. */
    @JsonSetter(nulls = Nulls.AS_EMPTY)
    public List<Peak> peaks = List.of();

    // Owned by TrinoProposer.

    @JsonSetter(nulls = Nulls.AS_EMPTY)
    public List<Peak> trinoPeaks = List.of();

    // Owned by TrinoDrain.

    public TrinoDrain.@Nullable Draining trinoDrain;

    /** An immutable copy whose keys are in order, so that the stored text does not vary. */
    public static <V> Map<String, V> frozen(Map<String, V> values) {
        return values.isEmpty() ? Map.of() : Collections.unmodifiableMap(new TreeMap<>(values));
    }

    public Protection protection() {
        return new Protection(new NodeActivity(nodesSeenAt, busyAt, idleSince, spentAt, unwatchedAt), keeps, answered);
    }

    public void remember(Protection protection) {
        nodesSeenAt = protection.activity().seenAt();
        busyAt = protection.activity().busyAt();
        idleSince = protection.activity().idleSince();
        spentAt = protection.activity().spentAt();
        unwatchedAt = protection.activity().unwatchedAt();
        keeps = protection.keeps();
        answered = protection.answered();
    }

    public WorkingMemory copy() {
        try {
            return (WorkingMemory) clone();
        } catch (CloneNotSupportedException impossible) {
            throw new AssertionError(impossible);
        }
    }
}
