package io.bellows.core.state;

import static java.util.Objects.requireNonNull;

import io.bellows.core.Mode;
import io.bellows.core.cloud.Clusters;
import io.bellows.engine.Decision;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cluster's recent decisions, oldest first. Each entry stood until the next. */
public record History(List<Entry> entries) {
    /** A decision, and what came of it. */
    public record Entry(
            Decision decision,
            Mode mode,
            @Nullable String policy,
            Clusters.Receipt.@Nullable Status outcome,
            @Nullable String error) {
        public Entry {
            requireNonNull(mode);
            Stream.of(decision.time(), decision.action(), decision.reason(), decision.explanation())
                    .forEach(Objects::requireNonNull);
        }

        /** Entries with the same gist say the same thing. */
        List<?> gist() {
            Decision.Sizes sizes = decision.sizes();
            return Arrays.asList(
                    decision.action(),
                    decision.reason(),
                    decision.targets(),
                    mode,
                    policy,
                    outcome,
                    decision.conditions(),
                    sizes == null ? null : List.of(sizes.requested(), sizes.wanted()));
        }
    }

    public History {
        entries = List.copyOf(entries);
    }

    /** How long the entry at this index stood. */
    public Duration stood(int index, Instant now) {
        Instant end =
                index + 1 < entries.size() ? entries.get(index + 1).decision().time() : now;
        Duration time = Duration.between(entries.get(index).decision().time(), end);
        return time.isNegative() ? Duration.ZERO : time;
    }
}
