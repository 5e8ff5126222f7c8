package io.bellows.engine.pools;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.readings.WarmFloor;
import io.bellows.policy.Policy;
import io.bellows.policy.Schedule;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The bounds in force at one time, after any warm floor and the open schedule windows are applied. */
public record Timetable(int min, int max, Optional<Instant> frozenUntil) {
    public static Timetable at(Instant now, Policy policy, @Nullable WarmFloor warm) {
        int min = policy.limits().min();
        int max = policy.limits().max();
        if (warm != null && now.isBefore(warm.until())) {
            min = Math.max(min, Math.min(max, warm.min()));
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
        return new Timetable(min, Math.max(min, max), frozenUntil);
    }
}
