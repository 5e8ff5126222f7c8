package io.bellows.model;

import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.Set;

/** One machine. */
public final class Worker {
    enum Phase {
        BOOTING,
        ACTIVE,
        DRAINING,
        GONE
    }

    final int number;
    final WorkerPool pool;
    final long orderedAt;
    final Set<Scheduler.Task> tasks = new LinkedHashSet<>();

    /** The unfinished jobs that have run here, and may have left shuffle data. */
    final Set<Scheduler.Application> visitors = new LinkedHashSet<>();

    Phase phase = Phase.BOOTING;
    int freeMemoryMb;
    int freeVcores;

    /** Tells a drain that was taken back from the one that a timeout belongs to. */
    int drains;

    Worker(int number, WorkerPool pool, long orderedAt) {
        this.number = number;
        this.pool = pool;
        this.orderedAt = orderedAt;
        freeMemoryMb = pool.memoryMb;
        freeVcores = pool.vcores;
    }

    public String id() {
        return "i-" + HexFormat.of().toHexDigits(number);
    }

    public String host() {
        return "worker-" + number;
    }

    public boolean draining() {
        return phase == Phase.DRAINING;
    }

    public int containers() {
        return tasks.size();
    }

    public int usedMemoryMb() {
        return pool.memoryMb - freeMemoryMb;
    }

    public int usedVcores() {
        return pool.vcores - freeVcores;
    }

    boolean joined() {
        return phase == Phase.ACTIVE || phase == Phase.DRAINING;
    }
}
