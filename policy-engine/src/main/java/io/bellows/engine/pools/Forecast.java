package io.bellows.engine.pools;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Memory;
import io.bellows.engine.memory.PastNeeds;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A floor for work that comes back. Where work usually begins at this time, the nodes are ordered one boot ahead. While the work
 * runs, the floor follows what it needed on earlier days. If it does not come, the floor ends a few minutes later.
 */
public final class Forecast {
    // All of these are minutes.
    private static final int MARGIN = 1;
    private static final int LATE = 2;

    /** The newest need is as old as the cloud's metrics. One that is older than this says nothing of the present. */
    private static final int OLDEST_NEED = 10;
    /** While work runs, its floor changes only this often, or it would be a resize a minute. */
    private static final int STEP = 5;

    private static final String BEGAN = "work began at this time ";

    /** The work that is expected by a time, as the nodes that it would fill, and the grounds for it. */
    public record Expected(int nodes, Instant by, String because) {
        public String told() {
            return "the forecast expects work for " + nodes + " nodes by " + by + ", because " + because;
        }
    }

    /** The nodes that are worth having on order for that work. */
    record Floor(int nodes, Expected expected) {}

    private final PastWork past;
    private final Habits habits;
    private final int lead;

    public Forecast(Memory memory) {
        past = PastWork.of(requireNonNullElse(memory.experience().pastNeeds(), PastNeeds.NONE));
        habits = new Habits(past);
        lead = (int) memory.resizes().expectedBoot().toMinutes() + MARGIN;
    }

    /**
     * What was seen on one day only counts once the forecast has been right.
     *
     * @param sampled how often the need is measured. Work begins half that time before it is seen, on average
     * @param thrift as for {@link PastWork#worthHaving}
     */
    Optional<Floor> floorAt(Instant now, Duration sampled, double thrift) {
        long minute = PastNeeds.minuteOf(now);
        long known =
                Math.max(minute - OLDEST_NEED, Math.min(minute, past.needs().newestMinute()));
        long from = known - LATE;
        long to = minute + lead + sampled.toMinutes() / 2;
        Optional<Habits.Habit> coming = habits.ofBeginning(minute, minute - from, to - minute);
        Optional<Habits.Habit> running = past.peak(known, known) > past.steady()
                ? habits.of(minute - minute % STEP, then -> past.goesOn(then + STEP))
                : Optional.empty();
        if (coming.isEmpty() && running.isEmpty()) {
            return Optional.empty();
        }
        ForecastScore score = ForecastScore.of(habits, known);
        boolean worthATry = score.clean() && LongStream.rangeClosed(from, to).anyMatch(habits::isDue);
        // A job that comes once a day or once a week has only its own start to speak for it.
        boolean cameOnTime = score.clean() && score.onTime() > 0;
        return Stream.concat(
                        coming
                                .filter(habit -> score.good()
                                        || (worthATry && habit.minutes().size() > 1))
                                .map(habit -> floor(habit, minute, BEGAN, thrift))
                                .stream(),
                        running
                                .filter(habit -> score.good()
                                        || (cameOnTime && habit.minutes().size() > 1))
                                .map(habit -> floor(habit, minute, "work runs now, and went on at this time ", thrift))
                                .stream())
                .max(Comparator.comparingInt(Floor::nodes));
    }

    /** The next work within a week that has been seen on several days. It is ordered only if the score allows it then. */
    public Optional<Expected> nextRise(Instant now) {
        long first = PastNeeds.minuteOf(now);
        return LongStream.range(first, first + 7 * Habits.DAY)
                .boxed()
                .flatMap(minute -> habits
                        .ofBeginning(minute, LATE, lead)
                        .filter(habit -> habit.minutes().size() > 1)
                        .map(habit -> expected(habit, minute, BEGAN))
                        .stream())
                .findFirst();
    }

    /** The size is the 30th percentile of the days. No node is ordered long before the stage that needs it. */
    private Floor floor(Habits.Habit habit, long minute, String what, double thrift) {
        Expected expected = expected(habit, minute, what);
        int worth = habit.percentile(30, then -> past.worthHaving(then - LATE, lead, thrift));
        return new Floor(Math.min(worth, expected.nodes()), expected);
    }

    private Expected expected(Habits.Habit habit, long minute, String what) {
        int median = habit.percentile(50, then -> past.peak(then - LATE, then + lead + LATE));
        return new Expected(median, Instant.ofEpochSecond(60 * (minute + lead)), what + habit.days());
    }
}
