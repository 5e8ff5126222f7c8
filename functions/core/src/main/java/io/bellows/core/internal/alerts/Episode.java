package io.bellows.core.internal.alerts;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.internal.Checks;
import io.bellows.engine.internal.Trouble;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One spell of a condition.
 *
 * @param endedAt when it was first seen to be over, if it is
 * @param told the channels that have heard of its beginning, and not yet of its end
 * @param triedAt when a pass last set out to announce it
 */
public record Episode(
        Instant since,
        @Nullable Instant endedAt,
        List<String> told,
        @Nullable Instant triedAt) {
    /** A condition that comes back within this time has not ended. */
    private static final Duration CALM = Duration.ofMinutes(3);

    /** Longer than a function runs, so that two passes do not send the same message. */
    private static final Duration RETRY = Duration.ofMinutes(3);

    public Episode {
        requireNonNull(since);
        told = Checks.list(told);
    }

    public Duration length(Instant now) {
        return Duration.between(since, requireNonNullElse(endedAt, now));
    }

    Episode seen(boolean holds, Instant now) {
        return new Episode(since, holds ? null : requireNonNullElse(endedAt, now), told, triedAt);
    }

    boolean over(Instant now) {
        return endedAt != null && !now.isBefore(endedAt.plus(CALM));
    }

    boolean lasting(Trouble trouble, Instant now) {
        return !over(now) && length(now).toMinutes() >= trouble.minutes;
    }

    /** Whether the channel has yet to hear how things stand. */
    boolean owes(String channel, Trouble trouble, Instant now) {
        return (triedAt == null || !now.isBefore(triedAt.plus(RETRY)))
                && (told.contains(channel) ? over(now) : lasting(trouble, now));
    }

    Episode tried(Instant now) {
        return new Episode(since, endedAt, told, now);
    }

    Episode after(String channel, boolean toldOfTheEnd) {
        return new Episode(
                since,
                endedAt,
                Stream.concat(
                                told.stream().filter(other -> !other.equals(channel)),
                                toldOfTheEnd ? Stream.empty() : Stream.of(channel))
                        .toList(),
                triedAt);
    }
}
