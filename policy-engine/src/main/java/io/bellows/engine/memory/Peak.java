package io.bellows.engine.memory;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** A size that the work needed, and when. */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
@JsonPropertyOrder({"epochSecond", "size"})
public record Peak(long epochSecond, int size) {
    public Instant at() {
        return Instant.ofEpochSecond(epochSecond);
    }

    /** The peaks of the window with the size that is wanted now, largest first. One that a later and larger one hides is dropped. */
    public static List<Peak> including(List<Peak> peaks, int wanted, int present, Instant now, Duration window) {
        // Nothing is known of the time before the first look, so the whole cluster may have been in use then.
        int needed = peaks.isEmpty() ? Math.max(wanted, present) : wanted;
        return Stream.concat(
                        peaks.stream()
                                .filter(peak -> peak.size() > needed
                                        && now.isBefore(peak.at().plus(window))),
                        Stream.of(new Peak(now.getEpochSecond(), needed)))
                .toList();
    }
}
