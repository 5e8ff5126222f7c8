package io.bellows.engine.readings;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Validation for records that are built from JSON, where any field may be null. */
public final class Checks {
    private Checks() {}

    public static void present(@Nullable Object value, String field) {
        if (value == null) {
            throw new IllegalArgumentException(field + " is required");
        }
    }

    public static void that(boolean holds, String problem) {
        if (!holds) {
            throw new IllegalArgumentException(problem);
        }
    }

    public static <T> List<T> list(@Nullable List<T> items) {
        return items == null ? List.of() : List.copyOf(items);
    }
}
