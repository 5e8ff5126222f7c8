package io.bellows.policy;

import java.time.Duration;

/**
 * A metric beyond a threshold for a number of consecutive periods.
 *
 * @param missingIsZero whether a period without a point counts as zero, for a metric that is published only under load
 */
public record Condition(
        Metric metric, Comparison comparison, double threshold, Duration period, int periods, boolean missingIsZero) {
    public Duration span() {
        return period.multipliedBy(periods);
    }

    /** For example "below 15". */
    public String test() {
        return comparison.code().replace('-', ' ') + " " + Text.number(threshold);
    }
}
