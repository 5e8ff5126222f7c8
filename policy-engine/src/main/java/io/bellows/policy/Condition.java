package io.bellows.policy;

import io.bellows.policy.internal.Text;
import java.time.Duration;

/** A metric beyond a threshold for a number of consecutive periods. */
public record Condition(Metric metric, Comparison comparison, double threshold, Duration period, int periods) {
    public Duration span() {
        return period.multipliedBy(periods);
    }

    /** For example "below 15". */
    public String test() {
        return comparison.code().replace('-', ' ') + " " + Text.number(threshold);
    }
}
