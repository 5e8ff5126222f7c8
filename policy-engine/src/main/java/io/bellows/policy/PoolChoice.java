package io.bellows.policy;

import static java.util.stream.Collectors.joining;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Selects pools and bounds them together. A name is tried first; if no pool has it, the role stands in.
 *
 * @param weight this choice's share among the choices that have a weight; the others are filled in order
 * @param single whether it was written for one group, which it does not name
 */
@RecordBuilder
public record PoolChoice(
        @Nullable String name,
        @Nullable Role role,
        @Nullable Market market,
        int min,
        @Nullable Integer max,
        @Nullable Integer weight,
        @Nullable Integer nodeMemoryMb,
        @Nullable Integer nodeVcores,
        boolean single,
        List<Rule> rules)
        implements PoolChoiceBuilder.With {
    public PoolChoice {
        rules = List.copyOf(rules);
    }

    public static PoolChoice of(Role role, int min, @Nullable Integer max, @Nullable Integer weight) {
        return new PoolChoice(null, role, null, min, max, weight, null, null, false, List.of());
    }

    public String label() {
        return name != null
                ? name
                : Stream.<Coded>of(market, role)
                        .filter(Objects::nonNull)
                        .map(Coded::code)
                        .collect(joining(" "));
    }
}
