package io.bellows.engine.memory;

import io.bellows.engine.readings.Checks;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * The nodes, beyond the fixed ones, that the work has needed in each minute of the last two weeks. Minutes are counted from 1970.
 *
 * @param newestFirst a letter for each minute, or a dash if nothing is known of it. Each letter stands for a size
 */
public record PastNeeds(long newestMinute, String newestFirst) {
    public static final int UNKNOWN = -1;
    public static final PastNeeds NONE = new PastNeeds(0, "");

    private static final int MOST_MINUTES = 15 * 24 * 60;

    /** Metrics come every five minutes, and a quiet cluster's state is saved as seldom, so a gap this short had the last need. */
    private static final int LONGEST_GAP = 10;

    private static final String LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

    /** Every size up to 20, and then steps of a sixth. */
    private static final List<Integer> SIZES = Stream.iterate(0, size -> size < 20 ? size + 1 : size * 7 / 6)
            .limit(LETTERS.length())
            .toList();

    public PastNeeds {
        Checks.present(newestFirst, "newestFirst");
    }

    public static long minuteOf(Instant time) {
        return Math.floorDiv(time.getEpochSecond(), 60);
    }

    public int at(long minute) {
        long age = newestMinute - minute;
        int letter = age < 0 || age >= newestFirst.length() ? -1 : LETTERS.indexOf(newestFirst.charAt((int) age));
        return letter < 0 ? UNKNOWN : SIZES.get(letter);
    }

    /** A minute keeps the first need that it is given. */
    PastNeeds plus(Instant time, int need) {
        long gap = minuteOf(time) - newestMinute;
        if (gap <= 0 && gap > -60) {
            return this;
        }
        // Minutes that lie far ahead were written on a wrong clock.
        String earlier = gap < 0
                ? newestFirst.substring((int) Math.min(newestFirst.length(), 1 - gap))
                : newestFirst.isEmpty()
                        ? ""
                        : (gap <= LONGEST_GAP ? newestFirst.substring(0, 1) : "-")
                                        .repeat((int) Math.min(MOST_MINUTES, gap - 1))
                                + newestFirst;
        int letter = (int) SIZES.stream().filter(size -> size <= need).count() - 1;
        return new PastNeeds(
                minuteOf(time),
                LETTERS.charAt(letter) + earlier.substring(0, Math.min(earlier.length(), MOST_MINUTES)));
    }
}
