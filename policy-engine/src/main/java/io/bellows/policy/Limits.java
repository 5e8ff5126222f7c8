package io.bellows.policy;

import static java.util.Objects.requireNonNull;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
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

    /** The sum of the bounds of pools, each of which has a maximum. */
    public static Limits ofAll(List<PoolChoice> pools) {
        int min = pools.stream().mapToInt(PoolChoice::min).sum();
        int max = pools.stream().mapToInt(pool -> requireNonNull(pool.max())).sum();
        return new Limits(min, max, Unit.NODES, false, null, null, null, null);
    }
}
