package io.bellows.engine.memory;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.bellows.engine.readings.Checks;
import io.bellows.engine.readings.Load;
import io.bellows.engine.readings.Resources;
import io.bellows.policy.Policy;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What sizing has learnt of a cluster.
 *
 * @param estimateCorrection what the node sizes that are estimated from instance types must be multiplied by
 * @param trinoPeaks the sizes that Trino has lately needed, without those that a later and larger one makes irrelevant
 */
@RecordBuilder
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Experience(
        @Nullable Resources learntNode,
        @Nullable Double estimateCorrection,
        @Nullable LoadTrend trend,
        @Nullable UnhelpfulGrowthDetector stall,
        List<Peak> trinoPeaks,
        @Nullable PastNeeds pastNeeds)
        implements ExperienceBuilder.With {
    public static final Experience NONE = ExperienceBuilder.builder().build();

    public Experience {
        trinoPeaks = Checks.list(trinoPeaks);
    }

    /** Whether new nodes have been seen to stand empty while work waits. */
    public boolean growthMayNotHelp() {
        return stall != null && stall.emptySince() != null;
    }

    /** Whether that has lasted long enough to believe. */
    public boolean growthDoesNotHelp() {
        return stall != null && stall.provenAt() != null;
    }

    /** After the loads that were seen, of which some may have been seen before. */
    public Experience after(List<Load> loads, Resources node) {
        LoadTrend next = requireNonNullElse(trend, LoadTrend.NONE);
        UnhelpfulGrowthDetector growth = stall;
        for (Load load : loads) {
            if (next.isNews(load)) {
                next = next.after(load, node);
                growth = UnhelpfulGrowthDetector.next(growth, load, node);
            }
        }
        return withTrend(next).withStall(growth);
    }

    /** With one more need to forecast from, if the policy forecasts at all. */
    public Experience needing(Policy policy, Instant time, int size) {
        return withPastNeeds(
                policy.forecast()
                        ? requireNonNullElse(pastNeeds, PastNeeds.NONE).plus(time, size)
                        : null);
    }

    /** All of it but the samples that repeat the last. */
    public List<?> gist() {
        return Arrays.asList(
                learntNode,
                estimateCorrection,
                trend == null ? null : trend.gist(),
                stall,
                trinoPeaks.stream().filter(peak -> peak.size() > 0).toList());
    }
}
