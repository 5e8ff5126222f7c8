package io.bellows.policy;

import static java.util.stream.Collectors.joining;

import com.cronutils.model.time.ExecutionTime;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.zone.ZoneRules;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A recurring window with a floor, a ceiling or a freeze. */
public final class Schedule {
    private final String cron;
    private final ExecutionTime starts;
    private final ZoneId zone;
    private final Duration length;
    private final Effect effect;

    /** What holds while a window is open. */
    public record Effect(@Nullable Integer min, @Nullable Integer max, boolean freeze) {
        @Override
        public String toString() {
            return Stream.of(min == null ? "" : "min " + min, max == null ? "" : "max " + max, freeze ? "freeze" : "")
                    .filter(part -> !part.isEmpty())
                    .collect(joining(", "));
        }
    }

    /** Throws {@link IllegalArgumentException} unless {@code cron} is a cron expression, Unix's or EventBridge's. */
    public Schedule(String cron, ZoneId zone, Duration length, Effect effect) {
        this.cron = cron;
        this.starts = ExecutionTime.forCron(Crons.parse(cron));
        this.zone = zone;
        this.length = length;
        this.effect = effect;
    }

    public String cron() {
        return cron;
    }

    public ZoneId zone() {
        return zone;
    }

    public Duration length() {
        return length;
    }

    public Effect effect() {
        return effect;
    }

    /** The end of the window that is open at this time, if one is. */
    public Optional<Instant> openUntil(Instant time) {
        // A window during which the clocks went back is longer than its length.
        ZoneRules rules = zone.getRules();
        Instant earliest = time.minus(length);
        int wentBack = rules.getOffset(earliest.minus(Duration.ofHours(2))).getTotalSeconds()
                - rules.getOffset(time).getTotalSeconds();
        return startsAfter(earliest.minusSeconds(Math.max(0, wentBack)))
                .takeWhile(start -> !start.toInstant().isAfter(time))
                .map(this::endOf)
                .filter(time::isBefore)
                .findFirst();
    }

    /** The length is counted on the zone's wall clock, so windows that meet still do when the clocks change. */
    public Instant endOf(ZonedDateTime start) {
        Instant end = start.toLocalDateTime().plus(length).atZone(zone).toInstant();
        return end.isAfter(start.toInstant()) ? end : start.toInstant().plus(length);
    }

    /** Every start after this time. */
    public Stream<ZonedDateTime> startsAfter(Instant time) {
        return Stream.iterate(
                        nextStart(time),
                        Optional::isPresent,
                        start -> nextStart(start.orElseThrow().toInstant()))
                .map(Optional::orElseThrow);
    }

    /** The first start after this time. */
    public Optional<ZonedDateTime> nextStart(Instant after) {
        // Cron runs on the wall clock, so a start that daylight saving skips comes an hour later instead of never.
        // The search begins at the earlier of the zone's recent offsets, so that it cannot step over such a start.
        int offset = Math.min(
                zone.getRules().getOffset(after).getTotalSeconds(),
                zone.getRules().getOffset(after.minusSeconds(3600)).getTotalSeconds());
        Optional<ZonedDateTime> wall =
                starts.nextExecution(after.plusSeconds(offset).atZone(ZoneOffset.UTC));
        while (wall.isPresent()
                && !wall.get().withZoneSameLocal(zone).toInstant().isAfter(after)) {
            wall = starts.nextExecution(wall.get());
        }
        return wall.map(start -> start.toLocalDateTime().atZone(zone));
    }
}
