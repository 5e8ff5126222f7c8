package io.bellows.engine.pools;

import io.bellows.engine.memory.PastNeeds;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.LongToIntFunction;
import java.util.stream.LongStream;

/** Finds the earlier days on which a cluster's work did at one time of day what it usually does. All times are minutes. */
record Habits(PastWork past) {
    static final int DAY = 24 * 60;
    /** Work that begins within this long of its usual time is the work that was expected. */
    static final int ON_TIME = 3;

    /** A day counts as seen at a time if anything is known of it within this long. */
    private static final int NEARBY = 10;

    /** One time of day on each of those days, and the days in words. */
    record Habit(List<Long> minutes, String days) {
        int percentile(int percent, LongToIntFunction figure) {
            return minutes.stream().map(figure::applyAsInt).sorted().toList().get(percent * minutes.size() / 100);
        }
    }

    /** Nothing unless work usually begins from so many minutes before this time of day to so many after it. */
    Optional<Habit> ofBeginning(long minute, long before, long after) {
        return of(minute, then -> past.beginsBetween(then - before, then + after));
    }

    /** Whether this is the first minute by which work that keeps its time has usually begun. */
    boolean isDue(long minute) {
        return past.beganAtThisTimeLastWeek(minute)
                && ofBeginning(minute, ON_TIME, 0).isPresent()
                && ofBeginning(minute - 1, ON_TIME, 0).isEmpty();
    }

    Optional<Habit> of(long minute, LongPredicate happened) {
        return daily(minute, happened).or(() -> weekly(minute, happened));
    }

    /** Nothing for work that has stayed away for three days, or on a weekday that has gone without it before, such as a Sunday. */
    private Optional<Habit> daily(long minute, LongPredicate happened) {
        List<Long> seen = daysBefore(minute, 1, 7)
                .filter(then -> around(then) != PastNeeds.UNKNOWN)
                .boxed()
                .toList();
        List<Long> days = seen.stream().filter(happened::test).toList();
        int onThisWeekday = Math.max(around(minute - 7 * DAY), around(minute - 14 * DAY));
        boolean comes = 2 * days.size() > seen.size()
                && seen.stream().limit(3).anyMatch(days::contains)
                && (onThisWeekday == PastNeeds.UNKNOWN || onThisWeekday > past.steady());
        return comes
                ? Optional.of(
                        new Habit(days, "on " + days.size() + " of the last " + seen.size() + " days that were seen"))
                : Optional.empty();
    }

    /** Only for work that most of the days between did not have, or a daily job that has stopped would be expected for a week. */
    private Optional<Habit> weekly(long minute, LongPredicate happened) {
        List<Long> days = List.of(minute - 7 * DAY, minute - 14 * DAY);
        return days.stream().allMatch(happened::test)
                        && daysBefore(minute, 8, 13).filter(happened).count() <= 2
                ? Optional.of(new Habit(days, "on this weekday in each of the last two weeks"))
                : Optional.empty();
    }

    private static LongStream daysBefore(long minute, int fewest, int most) {
        return LongStream.rangeClosed(fewest, most).map(days -> minute - days * DAY);
    }

    private int around(long minute) {
        return past.peak(minute - NEARBY, minute + NEARBY);
    }
}
