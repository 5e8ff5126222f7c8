package io.bellows.engine.sizing;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.planning.DecisionContext;
import io.bellows.engine.readings.Resources;
import io.bellows.engine.readings.SparkApplication;
import io.bellows.engine.readings.YarnApplication;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The work of the Spark applications that were read.
 *
 * <p>With n nodes, an application's w node-minutes of work take w / n minutes, and each node costs a boot time besides
 * its work. The sum of the two is least when n is proportional to √(w / boot time). Each application waits for itself,
 * so each gets its own root.
 *
 * @param running what their running tasks take, without the executors that are idle and will leave
 * @param asked the most that they can be asking YARN for
 * @param roots the sum of those roots
 * @param complete whether every running application was read
 */
record SparkLoad(Resources running, Resources asked, double roots, double nodeMinutes, boolean complete) {
    /** What {@link Temper#eagerness} is multiplied by for work that is measured, and not guessed. */
    private static final double CONFIDENCE = 7.9;

    /** Work that the running executors finish in this share of a boot time is no sign that more will follow. */
    private static final double FLEETING = 0.15;

    /** Until nodes have been seen to boot. */
    private static final Duration USUAL_BOOT = Duration.ofMinutes(4);

    /** A stage that is seen before any of its tasks has ended is seldom a quick one. */
    private static final double UNMEASURED_TASK_MINUTES = 4;

    /** Spark does not show the stages that come next, but there are nearly always some. */
    private static final double LATER_STAGES_NODE_MINUTES = 5;

    static Optional<SparkLoad> of(DecisionContext context, Resources node) {
        List<SparkApplication> applications = context.snapshot.spark();
        if (applications == null) {
            return Optional.empty();
        }
        double bootMinutes =
                requireNonNullElse(context.memory.bootTime, USUAL_BOOT).toSeconds() / 60.0;
        // An application that is steady, or whose tasks wait, has a use for all that YARN has given it.
        Map<String, YarnApplication> inYarn = new HashMap<>();
        Stream.ofNullable(context.snapshot.applications())
                .flatMap(List::stream)
                .forEach(each -> inYarn.put(each.id(), each));
        Resources running = Resources.NONE;
        Resources asked = Resources.NONE;
        double roots = 0;
        double nodeMinutes = 0;
        for (SparkApplication application : applications) {
            int cores = application.executorCores();
            // YARN's default scheduler goes by memory alone.
            Resources task = new Resources((double) application.executorMemoryMb() / cores, 0);
            double mostTasks =
                    application.maxExecutors() == null ? Double.MAX_VALUE : (double) application.maxExecutors() * cores;
            double busy = application.stages().stream()
                    .mapToDouble(SparkApplication.Stage::runningTasks)
                    .sum();
            double waiting = application.stages().stream()
                    .mapToDouble(SparkApplication.Stage::waitingTasks)
                    .sum();
            double left = task.in(node)
                    * application.stages().stream()
                            .mapToDouble(stage -> taskMinutesLeft(stage, context.now))
                            .sum();
            Resources held = Optional.ofNullable(inYarn.get(application.id()))
                    .filter(each -> each.steady() != null || waiting > 0)
                    .map(each -> new Resources((double) each.memoryMb(), 0))
                    .orElse(Resources.NONE);
            running = running.plus(task.times(busy).max(held));
            asked = asked.plus(task.times(waiting > 0 ? Math.max(0, Math.min(waiting + cores, mostTasks - busy)) : 0));

            double later =
                    waiting > 0 && left < FLEETING * bootMinutes * task.in(node) * busy ? 0 : LATER_STAGES_NODE_MINUTES;
            roots += application.stages().isEmpty() ? 0 : Math.sqrt((left + later) / bootMinutes);
            nodeMinutes += left;
        }
        for (YarnApplication other : inYarn.values()) {
            running = running.plus(new Resources(other.leavesData() ? 0 : (double) other.memoryMb(), 0));
        }
        boolean complete = context.snapshot.nodes() != null
                && context.snapshot.nodes().stream().allMatch(each -> each.oldestUnread() == null);
        return Optional.of(new SparkLoad(running, asked, roots, nodeMinutes, complete));
    }

    /** The nodes to add to those in use, for a backlog of this many. */
    double extra(Temper temper, double inUse, double backlog) {
        return Math.max(0, Math.min(backlog, CONFIDENCE * temper.eagerness() * roots - inUse));
    }

    /** A running task is taken to be half done. Until any has ended, the first ones are taken to be two thirds done. */
    private static double taskMinutesLeft(SparkApplication.Stage stage, Instant now) {
        double soFar = stage.firstTaskAt() == null
                ? 0
                : Duration.between(stage.firstTaskAt(), now).toSeconds() / 60.0;
        double each = stage.meanTaskSeconds() == null
                ? Math.max(UNMEASURED_TASK_MINUTES, 1.5 * soFar)
                : stage.meanTaskSeconds() / 60;
        return each * (stage.waitingTasks() + stage.runningTasks() / 2.0);
    }
}
