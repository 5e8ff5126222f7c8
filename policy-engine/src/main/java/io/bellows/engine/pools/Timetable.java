package io.bellows.engine.pools;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.readings.WarmFloor;
import io.bellows.policy.Policy;
import io.bellows.policy.Schedule;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The bounds in force at one time, after the open schedule windows and an operator's floors and raised limits are applied.
 *
 * @param raises those that are in force, cut to what the policy allows
 * @param forecast present if it is what sets the minimum
 */
public record Timetable(
        int min, int max, Optional<Instant> frozenUntil, List<WarmFloor> raises, Optional<Forecast.Expected> forecast) {
    public static Timetable at(Instant now, Policy policy, @Nullable WarmFloor warm, List<WarmFloor> asked) {
        Integer allowed = policy.limits().overrideUpTo();
        List<WarmFloor> raises = allowed == null
                ? List.of()
                : asked.stream()
                        .filter(raise -> now.isBefore(raise.until()))
                        .map(raise -> raise.upTo(allowed))
                        .toList();
        int raisedMax = highest(raises, WarmFloor::max);
        int min = policy.limits().min();
        int max = policy.limits().max();
        if (warm != null && now.isBefore(warm.until())) {
            min = Math.max(min, Math.min(Math.max(max, raisedMax), warm.min()));
        }
        Optional<Instant> frozenUntil = Optional.empty();
        for (Schedule schedule : policy.schedules()) {
            Optional<Instant> end = schedule.openUntil(now);
            if (end.isPresent()) {
                min = Math.max(min, requireNonNullElse(schedule.effect().min(), min));
                max = Math.min(max, requireNonNullElse(schedule.effect().max(), max));
                if (schedule.effect().freeze()
                        && frozenUntil.filter(end.get()::isBefore).isEmpty()) {
                    frozenUntil = end;
                }
            }
        }
        // Where one window's floor meets another's ceiling, capacity wins.
        return new Timetable(min, Math.max(min, Math.max(max, raisedMax)), frozenUntil, raises, Optional.empty());
    }

    /** With one more floor, which stays inside the maximum. */
    Timetable expecting(Forecast.Expected expected, int size) {
        int floor = Math.min(max, size);
        return floor > min ? new Timetable(floor, max, frozenUntil, raises, Optional.of(expected)) : this;
    }

    /** Zero unless an operator has raised it. */
    int raisedOnDemand() {
        return highest(raises, WarmFloor::maxOnDemand);
    }

    private static int highest(List<WarmFloor> raises, Function<WarmFloor, @Nullable Integer> limit) {
        int highest = 0;
        for (WarmFloor raise : raises) {
            highest = Math.max(highest, requireNonNullElse(limit.apply(raise), 0));
        }
        return highest;
    }
}
