package io.bellows.core.sources.spark;

import java.time.Instant;

/**
 * What applications have on one host.
 *
 * @param megabytes the data there that may still be read
 * @param until when that data expires. It is {@link #IN_USE} while a job that needs it runs, or while it is cached
 * @param steady whether a drain would have to kill something there
 */
record Use(int tasks, double megabytes, Instant until, boolean steady) {
    static final Instant IN_USE = Instant.MAX;
    static final Use NOTHING = new Use(0, 0, Instant.MIN, false);

    private static final double MB = 1 << 20;

    static Use ofData(long bytes, Instant until) {
        return new Use(0, Math.max(1, bytes) / MB, until, false);
    }

    /** Cached blocks keep their executor alive. Losing them can fail a job, if they are a local checkpoint. */
    static Use ofBlocks(long bytes) {
        return new Use(0, Math.max(1, bytes) / MB, IN_USE, true);
    }

    Use plus(Use other) {
        return new Use(
                tasks + other.tasks,
                megabytes + other.megabytes,
                until.isAfter(other.until) ? until : other.until,
                steady || other.steady);
    }
}
