package io.bellows.assess.estimate;

/**
 * What a history does not show of its work, and has to be assumed.
 *
 * @param busyShare the share of an executor's time in which its slots run tasks
 * @param staysOpen how readily, from 0 to 1, the queries are put down to an application that stays open
 */
record Guess(double taskSeconds, double busyShare, double staysOpen) {
    static final Guess LIKELY = new Guess(200, 0.8, 0.25);

    /** The two ends, between which the estimate's range lies. */
    static final Guess LIGHT = new Guess(90, 0.6, 0);

    static final Guess HEAVY = new Guess(400, 1, 0.75);
}
