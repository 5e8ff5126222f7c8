package io.bellows.assess.estimate;

import io.bellows.assess.usage.LoadHistory;
import io.bellows.model.SparkApp;
import io.bellows.simulator.traces.Trace;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Turns a history into Spark work that would have left about those readings. The memory in use says how much work there
 * was. The backlog says how much of it had arrived earlier than it ran, and a faster scaler would have run it then.
 */
final class RebuiltLoad {
    static final int SLOTS_A_NODE = 8;
    private static final int SLOTS_AN_EXECUTOR = 4;

    /**
     * Rebuilt work keeps arriving while earlier work waits, whereas a real query's next stage does not. So it waits
     * longer than the real work would, by up to this factor.
     */
    static final double WAITS_TOO_LONG_BY = 3;

    /** A history does not show how long tasks take. */
    private static final double TASK_SECONDS = 150;

    /** An executor is idle for a while before it is released, and the model adds such time of its own. */
    private static final double BUSY_SHARE = 0.8;

    /** The share of a query's work that follows its first stage, and needs that stage's output. */
    private static final double SECOND_STAGE = 0.2;

    private static final double SHORT_TASK_SECONDS = 15;

    private RebuiltLoad() {}

    static Trace of(String name, List<LoadHistory.Period> periods, Duration step) {
        Instant start = periods.get(0).time();
        double seconds = (double) step.toSeconds();
        double[] stillToRun = new double[periods.size() + 1];
        for (int index = periods.size() - 1; index >= 0; index--) {
            LoadHistory.Period period = periods.get(index);
            stillToRun[index] = period.inUse() * seconds + (period.waiting() > 0 ? stillToRun[index + 1] : 0);
        }
        List<SparkApp> applications = new ArrayList<>();
        double done = 0;
        double arrived = 0;
        for (int index = 0; index < periods.size(); index++) {
            LoadHistory.Period period = periods.get(index);
            double due = done + Math.min(stillToRun[index], period.inUse() * seconds + period.waiting() * TASK_SECONDS);
            done += period.inUse() * seconds;
            // Work is held over until it fills an executor, so that a trickle does not turn into many applications.
            if ((due - arrived) * SLOTS_A_NODE >= TASK_SECONDS * SLOTS_AN_EXECUTOR) {
                applications.add(application(
                        (double) Duration.between(start, period.time()).toSeconds(),
                        (due - arrived) * SLOTS_A_NODE * BUSY_SHARE));
                arrived = due;
            }
        }
        // A simulation needs some work, so a cluster that was idle throughout gets one task.
        return Trace.ofSpark(name, start, applications.isEmpty() ? List.of(application(0, 0)) : applications);
    }

    private static SparkApp application(double submitSeconds, double taskSeconds) {
        List<SparkApp.Stage> stages = List.of(
                SparkApp.Stage.around(
                        List.of(),
                        (int) Math.max(1, Math.round(taskSeconds * (1 - SECOND_STAGE) / TASK_SECONDS)),
                        TASK_SECONDS),
                SparkApp.Stage.around(
                        List.of(0),
                        (int) Math.max(1, Math.round(taskSeconds * SECOND_STAGE / SHORT_TASK_SECONDS)),
                        SHORT_TASK_SECONDS));
        return new SparkApp("rebuilt", List.of(new SparkApp.Query(submitSeconds, -1, 0, stages)));
    }
}
