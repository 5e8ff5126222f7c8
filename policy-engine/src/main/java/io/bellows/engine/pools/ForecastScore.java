package io.bellows.engine.pools;

/**
 * What became of the work that was expected to begin in the last day, whether or not nodes were ordered for it.
 *
 * @param atAnotherTime the misses that had some work near them, as when jobs keep no time or the clocks have changed
 * @param missedInARow the misses since the last work that was on time, as on a holiday
 */
record ForecastScore(int onTime, int atAnotherTime, int missedInARow) {
    // All of these are minutes.
    private static final int ON_TIME = Habits.ON_TIME;
    private static final int NEAR = 120;
    /** It takes in this time yesterday, so that a job which comes once a day has a score too. */
    private static final int SCORED = Habits.DAY + 60;

    /** {@code known} is the newest minute whose need is known. While other work runs, nobody can tell whether a job came. */
    static ForecastScore of(Habits habits, long known) {
        PastWork past = habits.past();
        int onTime = 0;
        int atAnotherTime = 0;
        int missedInARow = 0;
        for (long due = known; due > known - SCORED; due--) {
            if (!habits.isDue(due)) {
                continue;
            }
            if (past.beginsBetween(due - ON_TIME, due + ON_TIME)) {
                onTime++;
            } else if (due + ON_TIME < known && past.idleBetween(due - ON_TIME, due + ON_TIME)) {
                missedInARow += onTime == 0 ? 1 : 0;
                atAnotherTime += past.idleBetween(due - NEAR, due + NEAR) ? 0 : 1;
            }
        }
        return new ForecastScore(onTime, atAnotherTime, missedInARow);
    }

    /** Whether the work has lately kept its times. */
    boolean good() {
        return missedInARow < 2 && onTime >= 2 && onTime > atAnotherTime;
    }

    /** Whether nothing speaks against the forecast, although little may speak for it. One skipped run does not. */
    boolean clean() {
        return missedInARow < 2 && atAnotherTime == 0;
    }
}
