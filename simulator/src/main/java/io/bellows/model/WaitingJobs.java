package io.bellows.model;

import java.util.Comparator;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that wait with tasks of one vcore count. It finds the fairest whose task fits in some free memory in a few
 * steps, however many sizes of task there are: it is a binary tree over the sizes, and each branch knows its fairest.
 */
final class WaitingJobs {
    static final Comparator<Scheduler.Application> FAIRNESS =
            (a, b) -> a.running != b.running ? a.running - b.running : a.number - b.number;

    private final int fromMb;
    private final int toMb;
    private final TreeSet<Scheduler.Application> ofThisSize = new TreeSet<>(FAIRNESS);
    private @Nullable WaitingJobs smaller;
    private @Nullable WaitingJobs larger;
    private Scheduler.@Nullable Application fairest;

    WaitingJobs(int fromMb, int toMb) {
        this.fromMb = fromMb;
        this.toMb = toMb;
    }

    /** Applies a change to a job's counts, and keeps the job here only if it still waits. */
    void update(Scheduler.Application job, Runnable change) {
        if (fromMb == toMb) {
            ofThisSize.remove(job);
            change.run();
            if (job.waiting > 0) {
                ofThisSize.add(job);
            }
            fairest = ofThisSize.isEmpty() ? null : ofThisSize.first();
            return;
        }
        int middle = (fromMb + toMb) >>> 1;
        if (job.job.taskMemoryMb() <= middle) {
            smaller = smaller == null ? new WaitingJobs(fromMb, middle) : smaller;
            smaller.update(job, change);
        } else {
            larger = larger == null ? new WaitingJobs(middle + 1, toMb) : larger;
            larger.update(job, change);
        }
        fairest = fairer(smaller == null ? null : smaller.fairest, larger == null ? null : larger.fairest);
    }

    Scheduler.@Nullable Application fairestWithin(int freeMb) {
        if (fairest == null || fromMb > freeMb) {
            return null;
        }
        return fairest.job.taskMemoryMb() <= freeMb
                ? fairest
                : fairer(
                        smaller == null ? null : smaller.fairestWithin(freeMb),
                        larger == null ? null : larger.fairestWithin(freeMb));
    }

    boolean isEmpty() {
        return fairest == null;
    }

    static Scheduler.@Nullable Application fairer(
            Scheduler.@Nullable Application a, Scheduler.@Nullable Application b) {
        return a == null || (b != null && FAIRNESS.compare(b, a) < 0) ? b : a;
    }
}
