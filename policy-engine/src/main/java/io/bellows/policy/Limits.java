package io.bellows.policy;

import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;

/**
 * The bounds on the total of the managed pools.
 *
 * @param countCore whether core pools count toward the bounds even when they are not resized
 * @param overrideUpTo how far an operator may raise {@code max} and {@code maxOnDemand} for a time. Without it, not at all
 */
@RecordBuilder
public record Limits(
        int min,
        int max,
        Unit unit,
        boolean countCore,
        @Nullable Integer maxOnDemand,
        @Nullable Integer maxStepOut,
        @Nullable Integer maxStepIn,
        @Nullable Integer overrideUpTo)
        implements LimitsBuilder.With {
    /** What the bounds count. A fleet's "nodes" are its weighted units. */
    public enum Unit implements Coded {
        NODES,
        VCPUS
    }

    public static Limits between(int min, int max) {
        return new Limits(min, max, Unit.NODES, false, null, null, null, null);
    }
}
