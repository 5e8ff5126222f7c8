package io.bellows.engine.pools;

import io.bellows.engine.memory.PastNeeds;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A cluster's past needs, read as pieces of work that begin and end. All times are minutes.
 *
 * @param steady the need that held all through the last day, such as a stream's. A minute with no more than this was idle
 */
record PastWork(PastNeeds needs, int steady) {
    /** Work begins where the need is this many times its peak of the minutes before, both counted from the steady need. */
    private static final int RISE = 8;

    private static final int BEFORE = 10;
    /** Between two stages the need can be nothing for a moment. A pause of this length is the end of the work. */
    private static final int PAUSE = 3;

    private static final int LOOK_AHEAD = 60;
    /** A node is also paid for until the next look finds it free, and while it shuts down. */
    private static final int LEAVING = 2;

    static PastWork of(PastNeeds needs) {
        int least = LongStream.range(0, Habits.DAY)
                .mapToInt(age -> needs.at(needs.newestMinute() - age))
                .min()
                .orElseThrow();
        return new PastWork(needs, Math.max(0, least));
    }

    /** The largest need from one minute to another, both included. It is unknown only if all are. */
    int peak(long from, long to) {
        int peak = PastNeeds.UNKNOWN;
        for (long minute = from; minute <= to; minute++) {
            peak = Math.max(peak, needs.at(minute));
        }
        return peak;
    }

    private boolean begins(long minute) {
        int need = needs.at(minute) - steady;
        return need > 0
                && need > needs.at(minute - 1) - steady
                && need >= RISE * (peak(minute - BEFORE, minute - 1) - steady);
    }

    /** On any of the seven days before. */
    boolean beganAtThisTimeLastWeek(long minute) {
        for (int days = 1; days <= 7; days++) {
            if (begins(minute - (long) days * Habits.DAY)) {
                return true;
            }
        }
        return false;
    }

    boolean beginsBetween(long from, long to) {
        return LongStream.rangeClosed(from, to).anyMatch(this::begins);
    }

    boolean goesOn(long minute) {
        return peak(minute - PAUSE + 1, minute) > steady;
    }

    /** False for a time of which nothing is known. */
    boolean idleBetween(long from, long to) {
        int peak = peak(from, to);
        return peak != PastNeeds.UNKNOWN && peak <= steady;
    }

    /**
     * The nodes that would have been worth having for the next hour of the work that ran at this minute, or began soon after. Each further
     * node saves less waiting than the one before it. So with a thrift of 1, the 30th node must be needed for 30% as long as it boots and stands idle.
     */
    int worthHaving(long minute, int boot, double thrift) {
        int[] ahead = LongStream.range(minute, minute + LOOK_AHEAD)
                .takeWhile(later -> later <= minute + boot + BEFORE || goesOn(later))
                .mapToInt(needs::at)
                .filter(need -> need > steady)
                .sorted()
                .toArray();
        // The nodes up to the need at one index are idle in the minutes before that index, and needed in all the
        // others.
        return IntStream.range(0, ahead.length)
                .map(idle -> (int) Math.min(
                        ahead[idle], steady + 100 * (ahead.length - idle) / (thrift * (idle + boot + LEAVING))))
                .max()
                .orElse(0);
    }
}
