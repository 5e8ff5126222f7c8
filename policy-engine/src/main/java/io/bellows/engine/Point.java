package io.bellows.engine;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.bellows.engine.readings.Checks;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One value of a series.
 *
 * @param time absent for a figure that the cloud gives without a date; it then counts as current, but not as proof of
 *     freshness
 */
public record Point(
        @Nullable Instant time,
        @JsonProperty(required = true) double value,
        @Nullable Integer periodSeconds) {
    private static final int USUAL_PERIOD_SECONDS = 300;

    public Point {
        Checks.that(Double.isFinite(value), "value must be a finite number");
        Checks.that(
                periodSeconds == null || (periodSeconds > 0 && periodSeconds <= 86_400),
                "periodSeconds must be from 1 to 86400");
    }

    public static Point undated(double value) {
        return new Point(null, value, null);
    }

    public Duration period() {
        return Duration.ofSeconds(requireNonNullElse(periodSeconds, USUAL_PERIOD_SECONDS));
    }
}
