package io.bellows.engine.pools;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Cluster;
import io.bellows.engine.Memory;
import io.bellows.engine.memory.PastNeeds;
import io.bellows.policy.Demand;
import java.time.Instant;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A floor for work that comes back. Where the need rose at this time on most of the last seven days, or on this weekday in
 * each of the last two weeks, the nodes are ordered one boot ahead. Once the work has come, or is late, the floor ends and
 * demand decides alone.
 */
public final class Forecast {
    // All of these are minutes.
    private static final int DAY = 24 * 60;
    private static final int MARGIN = 2;
    private static final int LATE = 3;
    /** A rise is measured against this long before it, and a job's need may grow for as long after it. */
    private static final int RAMP = 10;
    /** A stage of many short tasks has a large need for a moment, and is over before more nodes would help. */
    private static final int LASTING = 3;

    private static final int LAST_HOURS = 6 * 60;
    /** It leaves out this time yesterday, so that a daily job that was skipped once still finds its nodes. */
    private static final int LAST_DAY = DAY - 60;

    private static final double RISE = 1.1;
    /** The size is that of the day at this percentile, among those on which the need rose. */
    private static final double PERCENTILE = 0.3;
    /** The share of what was expected that must have come. */
    private static final double LEAST_SCORE = 0.55;

    /** The work that is expected by a time, as the nodes that it would fill, and the grounds for it. */
    public record Expected(int nodes, Instant by, String because) {
        public String told() {
            return "the forecast expects work for " + nodes + " nodes by " + by + ", because " + because;
        }

        /** As with a guessed backlog, the nodes that are worth ordering grow with the root of the work, and are fewer where they are hard to give back. */
        int worthOrdering(Demand demand, Cluster cluster) {
            double eagerness = switch (demand) {
                case COST -> 3;
                case BALANCED -> 5;
                case SPEED -> 7;
            };
            double share = cluster.drainWaitsFor() == Cluster.DrainWaitsFor.APPLICATIONS ? 0.6 : 1;
            return (int) Math.min(nodes, eagerness * share * Math.sqrt(nodes));
        }
    }

    private final PastNeeds needs;
    private final int lead;
    /** The need that held all through the last day, such as a stream's. A time with no more than this was idle. */
    private final int steady;

    private Forecast(PastNeeds needs, int lead) {
        this.needs = needs;
        this.lead = lead;
        this.steady = Math.max(0, needs.reachedFor(DAY, needs.newestMinute() - DAY + 1, needs.newestMinute()));
    }

    public static Forecast of(Memory memory) {
        return new Forecast(
                requireNonNullElse(memory.experience().pastNeeds(), PastNeeds.NONE),
                (int) memory.resizes().expectedBoot().toMinutes() + MARGIN);
    }

    /**
     * The floor to have on order now. The score of the last hours catches a holiday, and that of the last day catches work
     * that keeps no time. What was seen on one day only counts once the forecast has been right.
     */
    public Optional<Expected> floorAt(Instant now) {
        long minute = PastNeeds.minuteOf(now);
        return expected(minute).filter(unused -> {
            double unscored = rises(minute, 1, 7).length > 1 ? 1 : 0;
            return score(minute, LAST_HOURS, then -> soon(then) > steady).orElse(unscored) >= LEAST_SCORE
                    && score(minute, LAST_DAY, then -> rise(then) > 0).orElse(unscored) >= LEAST_SCORE;
        });
    }

    /** The next rise within a week that has been seen on several days. It is ordered only if the score is still good then. */
    public Optional<Expected> nextRise(Instant now) {
        long first = PastNeeds.minuteOf(now);
        return LongStream.range(first, first + 7 * DAY)
                .filter(minute -> rises(minute, 1, 7).length > 1 || weekly(minute) > 0)
                .boxed()
                .flatMap(minute -> expected(minute).stream())
                .findFirst();
    }

    private Optional<Expected> expected(long minute) {
        int daily = daily(minute);
        int weekly = weekly(minute);
        if (Math.max(daily, weekly) == 0) {
            return Optional.empty();
        }
        int[] days = rises(minute, 1, 7);
        String when = weekly > daily
                ? "on this weekday in each of the last two weeks"
                : "on " + risen(days).length + " of the last " + days.length + " days that were seen";
        Instant by = Instant.ofEpochSecond(60 * (minute + lead));
        return Optional.of(new Expected(Math.max(daily, weekly), by, "the need rose at this time " + when));
    }

    /** The largest need that nodes which are ordered at this minute would be in time for. */
    private int soon(long minute) {
        return needs.peak(minute - LATE, minute + lead);
    }

    /** The size to which the need rose around this minute, or zero if it did not rise. */
    private int rise(long minute) {
        int soon = soon(minute);
        if (soon <= 0 || soon < RISE * needs.peak(minute - LATE - RAMP, minute - LATE - 1)) {
            return Math.min(soon, 0);
        }
        int size = needs.reachedFor(LASTING, minute - LATE, minute + lead + RAMP);
        return size == 0 ? 1 : size;
    }

    /** The rises at this time on those of these earlier days that were seen, newest first. */
    private int[] rises(long minute, int newest, int oldest) {
        return IntStream.rangeClosed(newest, oldest)
                .map(days -> rise(minute - (long) days * DAY))
                .filter(size -> size != PastNeeds.UNKNOWN)
                .toArray();
    }

    private static int[] risen(int[] days) {
        return Arrays.stream(days).filter(size -> size > 0).sorted().toArray();
    }

    /** Zero for work that has stayed away for three days, and on a weekday that has gone without it before, such as a Sunday. */
    private int daily(long minute) {
        int[] days = rises(minute, 1, 7);
        int[] risen = risen(days);
        int onThisWeekday = Math.max(soon(minute - 7 * DAY), soon(minute - 14 * DAY));
        boolean comes = 2 * risen.length > days.length
                && Arrays.stream(days).limit(3).anyMatch(size -> size > 0)
                && (onThisWeekday == PastNeeds.UNKNOWN || onThisWeekday > steady);
        return comes ? risen[(int) (PERCENTILE * risen.length)] : 0;
    }

    /** Only for work that most of the days between did not have, or a daily job that has stopped would be expected for a week. */
    private int weekly(long minute) {
        int both = Math.min(rise(minute - 7 * DAY), rise(minute - 14 * DAY));
        return both > 0 && risen(rises(minute, 8, 13)).length <= 2 ? both : 0;
    }

    /** The share of the rises that were expected in this many minutes and came. Nothing if none was expected. */
    private OptionalDouble score(long now, int minutes, LongPredicate came) {
        return LongStream.iterate(now - lead - 1, minute -> minute > now - minutes, minute -> minute - LATE)
                .filter(minute -> soon(minute) != PastNeeds.UNKNOWN && Math.max(daily(minute), weekly(minute)) > 0)
                .mapToDouble(minute -> came.test(minute) ? 1 : 0)
                .average();
    }
}
