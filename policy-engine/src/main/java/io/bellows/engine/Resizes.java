package io.bellows.engine;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.bellows.engine.memory.FallbackState;
import io.bellows.engine.memory.Wait;
import io.bellows.engine.readings.Checks;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is remembered of the cluster's resizes, whoever made them.
 *
 * @param requested each managed pool's requested size as last seen, against which outside changes show
 * @param drainDeadline when a drain counts as stuck
 * @param drainEnds when the first of the long drains that are running times out
 * @param grownAt rules use only datapoints that are newer than this time, {@code settledAt} and {@code firedOn}
 * @param reversals recent outside changes that each followed a resize of ours
 * @param bootTime how long nodes have lately taken from their order to their first work
 * @param fallbacks the pools that failed to deliver, and for which others stand in
 */
@RecordBuilder
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Resizes(
        @Nullable Intent intent,
        Map<String, Integer> requested,
        Map<String, Wait> waits,
        @Nullable Instant drainDeadline,
        @Nullable Instant drainEnds,
        @Nullable Instant grownAt,
        @Nullable Instant settledAt,
        @Nullable Instant firedOn,
        @Nullable Instant growthCooldownEnd,
        @Nullable Instant shrinkCooldownEnd,
        @Nullable Instant resizedAt,
        @Nullable Instant outsideChangeAt,
        List<Instant> reversals,
        @Nullable Duration bootTime,
        @JsonProperty("detours") Map<String, FallbackState> fallbacks)
        implements ResizesBuilder.With {
    /** How long a reversal counts. */
    public static final Duration CONTEST_WINDOW = Duration.ofHours(1);

    private static final int REVERSALS_TO_STAND_BACK = 3;

    public Resizes {
        requested = Checks.map(requested);
        waits = Checks.map(waits);
        reversals = Checks.list(reversals);
        fallbacks = Checks.map(fallbacks);
    }

    /** Whether someone else has overridden so many resizes of late that Bellows stands back. */
    public boolean contested() {
        return reversals.size() >= REVERSALS_TO_STAND_BACK;
    }

    /** A rule fires once for each datapoint. */
    public Resizes withEvidenceSpent() {
        return intent == null || intent.evidenceAt() == null ? this : withFiredOn(intent.evidenceAt());
    }

    public Resizes withoutFallback(String poolId) {
        Map<String, FallbackState> others = new HashMap<>(fallbacks);
        others.remove(poolId);
        return withFallbacks(others);
    }

    /** After an operator has resized the cluster with Bellows' own command. The next sizes that are seen need no explaining. */
    public Resizes takenOver(Instant now) {
        return withIntent(null).withRequested(Map.of()).withWaits(Map.of()).withOutsideChangeAt(now);
    }

    /** Four minutes, until nodes have been seen to boot. */
    public Duration expectedBoot() {
        return requireNonNullElse(bootTime, Duration.ofMinutes(4));
    }
}
