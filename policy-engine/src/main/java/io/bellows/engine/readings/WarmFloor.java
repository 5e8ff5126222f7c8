package io.bellows.engine.readings;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A minimum size that expires, with any upper limits that are raised for the same time.
 *
 * @param why who asked for it, and for what
 */
public record WarmFloor(
        int min, @Nullable Integer max, @Nullable Integer maxOnDemand, Instant until, String why) {
    public static final Duration LONGEST = Duration.ofHours(24);

    public WarmFloor {
        Checks.present(until, "until");
        why = requireNonNullElse(why, "");
    }

    public static WarmFloor of(int min, Instant until, String why) {
        return new WarmFloor(min, null, null, until, why);
    }

    public boolean raisesLimits() {
        return max != null || maxOnDemand != null;
    }

    /** A floor of zero, with nothing else, ends all the others. */
    public boolean endsAll() {
        return min == 0 && !raisesLimits();
    }

    /** The same, with neither limit above this size. */
    public WarmFloor upTo(int most) {
        return new WarmFloor(
                min,
                max == null ? null : Math.min(max, most),
                maxOnDemand == null ? null : Math.min(maxOnDemand, most),
                until,
                why);
    }

    /** For example "max to 150 and maxOnDemand to 50". */
    public String raised() {
        return Stream.concat(
                        Stream.ofNullable(max).map(size -> "max to " + size),
                        Stream.ofNullable(maxOnDemand).map(size -> "maxOnDemand to " + size))
                .collect(joining(" and "));
    }
}
