package io.bellows.engine.sizing;

import io.bellows.engine.readings.Resources;
import io.bellows.engine.work.Work;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/**
 * The work of the applications whose tasks are known.
 *
 * <p>With n nodes, an application's w node-minutes of work take w / n minutes, and each node costs a boot time besides
 * its work. The sum of the two is least when n is proportional to √(w / boot time). That counts every wait alike. If a wait
 * counted as much as the work behind it, n would be proportional to w. Users care about both, so the power of w is 2/3.
 * Each application waits for itself, so each gets its own share.
 *
 * @param shares the sum of those shares
 */
record MeasuredWork(Resources held, Resources granted, Resources wanted, double shares, double nodeMinutes) {
    /** What {@link Temper#eagerness} is multiplied by for work that is measured, and not guessed. */
    private static final double CONFIDENCE = 3.5;

    /** Work that the running executors finish in this share of a boot time is no sign that more will follow. */
    private static final double FLEETING = 0.15;

    /** A node is also paid for until the next look finds it free, and while it shuts down. */
    private static final double LEAVING_MINUTES = 1.5;

    /** Spark does not show the stages that come next, but there are nearly always some. */
    private static final double LATER_STAGES_NODE_MINUTES = 8;

    static MeasuredWork of(List<Work.Item> items, Duration bootTime) {
        double bootMinutes = bootTime.toSeconds() / 60.0;
        List<Work.Tasks> tasks =
                items.stream().flatMap(item -> item.tasks().stream()).toList();

        return new MeasuredWork(
                sum(items, Work.Item::held),
                sum(items, Work.Item::granted),
                sum(items, Work.Item::wanted),
                tasks.stream().mapToDouble(each -> share(each, bootMinutes)).sum(),
                tasks.stream().mapToDouble(Work.Tasks::nodeMinutesLeft).sum());
    }

    private static Resources sum(List<Work.Item> items, Function<Work.Item, Resources> part) {
        return items.stream().map(part).reduce(Resources.NONE, Resources::plus);
    }

    private static double share(Work.Tasks tasks, double bootMinutes) {
        boolean fleeting = tasks.anyWait() && tasks.nodeMinutesLeft() < FLEETING * bootMinutes * tasks.runningNodes();
        double work = tasks.nodeMinutesLeft() + (fleeting ? 0 : LATER_STAGES_NODE_MINUTES);
        return Math.pow(work, 2.0 / 3) / Math.sqrt(bootMinutes + LEAVING_MINUTES);
    }

    /** The nodes to add to those in use, for a backlog of this many. */
    double extra(Temper temper, double inUse, double backlog) {
        return Math.max(0, Math.min(backlog, CONFIDENCE * temper.eagerness() * shares - inUse));
    }
}
