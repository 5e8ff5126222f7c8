package io.bellows.core.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Trouble;
import io.bellows.engine.readings.Checks;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One spell of a condition. A message can arrive although its sending seems to fail, so two lists are kept.
 *
 * @param endedAt when it was first seen to be over, if it is
 * @param told the channels that have surely heard of its beginning, and not of its end
 * @param owed the channels that may have heard of its beginning, and so must hear of its end
 * @param triedAt when a pass last set out to announce it
 */
public record Episode(
        Instant since,
        @Nullable Instant endedAt,
        List<String> told,
        List<String> owed,
        @Nullable Instant triedAt) {
    /** A condition that comes back within this time has not ended. */
    private static final Duration CALM = Duration.ofMinutes(3);

    /** Longer than a function runs, so that two passes do not send the same message. */
    private static final Duration RETRY = Duration.ofMinutes(3);

    /** A channel that has been out of reach for this long after the end is given up on. */
    private static final Duration PATIENCE = Duration.ofHours(6);

    public Episode {
        requireNonNull(since);
        told = Checks.list(told);
        owed = Checks.list(owed);
    }

    public static Episode begin(Instant now) {
        return new Episode(now, null, List.of(), List.of(), null);
    }

    public Duration length(Instant now) {
        return Duration.between(since, requireNonNullElse(endedAt, now));
    }

    public Episode seen(boolean holds, Instant now) {
        return new Episode(since, holds ? null : requireNonNullElse(endedAt, now), told, owed, triedAt);
    }

    /** For a cluster that will not be looked at again. */
    public Episode endedForGood(Instant now) {
        return new Episode(since, now.minus(CALM), told, owed, null);
    }

    public boolean over(Instant now) {
        return endedAt != null && !now.isBefore(endedAt.plus(CALM));
    }

    public boolean worthKeeping(List<String> channels, Instant now) {
        return !over(now) || (!Collections.disjoint(owed, channels) && !over(now.minus(PATIENCE)));
    }

    public boolean lasting(Trouble trouble, Instant now) {
        return !over(now) && length(now).toMinutes() >= trouble.minutes;
    }

    /** Whether the channel has yet to hear how things stand. */
    public boolean owes(String channel, Trouble trouble, Instant now) {
        return (triedAt == null || !now.isBefore(triedAt.plus(RETRY)))
                && (over(now) ? owed.contains(channel) : lasting(trouble, now) && !told.contains(channel));
    }

    /** What is saved before a message is sent. */
    public Episode trying(String channel, Instant now) {
        return new Episode(since, endedAt, with(told, channel, false), with(owed, channel, true), now);
    }

    public Episode after(String channel, boolean toldOfTheEnd) {
        return new Episode(
                since, endedAt, with(told, channel, !toldOfTheEnd), with(owed, channel, !toldOfTheEnd), triedAt);
    }

    private static List<String> with(List<String> channels, String channel, boolean present) {
        return Stream.concat(
                        channels.stream().filter(other -> !other.equals(channel)),
                        present ? Stream.of(channel) : Stream.empty())
                .toList();
    }
}
