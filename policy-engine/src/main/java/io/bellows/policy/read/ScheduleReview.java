package io.bellows.policy.read;

import io.bellows.policy.Schedule;
import io.bellows.policy.Text;
import java.time.Instant;
import java.util.List;

/** Warns where one window's floor is above the ceiling of another that is open at the same time. */
final class ScheduleReview {
    /** The policy engine reads no clock, and a schedule repeats, so any date serves as a start. */
    private static final Instant FROM = Instant.parse("2026-01-01T00:00:00Z");

    private static final int STARTS_TRIED = 60;
    private static final int MOST_PAIRS = 50;

    private ScheduleReview() {}

    static void run(Findings findings, List<Schedule> schedules) {
        int pairs = 0;
        for (Schedule floor : schedules) {
            for (Schedule ceiling : schedules) {
                Integer min = floor.effect().min();
                Integer max = ceiling.effect().max();
                if (min != null
                        && max != null
                        && min > max
                        && pairs++ < MOST_PAIRS
                        && (startsDuring(floor, ceiling) || startsDuring(ceiling, floor))) {
                    findings.warnOfPart(
                            ceiling,
                            "schedule-conflict",
                            "the ceiling of " + max + " does not hold while " + Text.quote(floor.cron())
                                    + " sets a floor of " + min + ", because a floor wins",
                            "Move the windows apart, or bring the two sizes together");
                }
            }
        }
    }

    private static boolean startsDuring(Schedule starting, Schedule open) {
        return starting.startsAfter(FROM)
                .limit(STARTS_TRIED)
                .anyMatch(start -> open.openUntil(start.toInstant()).isPresent());
    }
}
