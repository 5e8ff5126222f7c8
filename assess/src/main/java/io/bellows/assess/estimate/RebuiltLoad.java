package io.bellows.assess.estimate;

import io.bellows.assess.usage.LoadHistory;
import io.bellows.model.Job;
import io.bellows.model.Profile;
import io.bellows.model.SparkApp;
import io.bellows.model.SparkView;
import io.bellows.simulator.traces.Trace;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/**
 * Turns a history into work that would have left about those readings. Memory that stays in use for hours is steady load, such as
 * streams and application masters, which more nodes would not finish sooner. The rest is Spark queries. The backlog says how much of
 * that had arrived earlier than it ran, and a faster scaler would have run it then.
 */
final class RebuiltLoad {
    static final int SLOTS_A_NODE = 8;
    private static final int SLOTS_AN_EXECUTOR = 4;
    private static final int EXECUTORS_A_NODE = SLOTS_A_NODE / SLOTS_AN_EXECUTOR;
    private static final Duration STEADY_AFTER = Duration.ofHours(3);

    /** The share of a query's work that follows its first stage, and needs that stage's output. */
    private static final double SECOND_STAGE = 0.2;

    private static final double SHORT_TASK_SECONDS = 15;

    private final List<LoadHistory.Period> periods = new ArrayList<>();
    private final double seconds;
    private final Profile profile;

    /** For each period, the executors that are steady load. */
    private final int[] steady;

    /** A gap is filled with the use before it, so that the cluster does not seem to have been idle then. */
    RebuiltLoad(List<LoadHistory.Period> known, Duration step, Profile profile) {
        this.profile = profile;
        seconds = (double) step.toSeconds();
        for (LoadHistory.Period period : known) {
            for (int last = periods.size() - 1;
                    last >= 0
                            && periods.get(last)
                                    .time()
                                    .plus(step.multipliedBy(3).dividedBy(2))
                                    .isBefore(period.time());
                    last++) {
                LoadHistory.Period before = periods.get(last);
                periods.add(new LoadHistory.Period(
                        before.time().plus(step), before.nodes(), before.inUse(), 0, before.applications()));
            }
            periods.add(period);
        }
        steady = new int[periods.size()];
        int window = (int) Math.min(periods.size(), STEADY_AFTER.dividedBy(step));
        for (int from = 0; from + window <= periods.size(); from++) {
            LoadHistory.Period least = Collections.min(
                    periods.subList(from, from + window), Comparator.comparingDouble(LoadHistory.Period::inUse));
            // A cluster that stays full of waiting work is busy, not steady.
            int executors = least.waiting() > 0 ? 0 : (int) (EXECUTORS_A_NODE * withoutMasters(least) + 0.1);
            IntStream.range(from, from + window).forEach(index -> steady[index] = Math.max(steady[index], executors));
        }
    }

    private double withoutMasters(LoadHistory.Period period) {
        return Math.max(
                0, period.inUse() - period.applications().orElse(0) * SparkView.MASTER_MB / profile.nodeMemoryMb());
    }

    private double elastic(int index) {
        return Math.max(0, withoutMasters(periods.get(index)) - (double) steady[index] / EXECUTORS_A_NODE);
    }

    private double secondsTo(int index) {
        return (double)
                Duration.between(periods.get(0).time(), periods.get(index).time())
                        .toSeconds();
    }

    Trace trace(String name, Guess guess) {
        List<SparkApp.Query> queries = queries(guess);
        List<SparkApp> applications = staysOpen(guess) && !queries.isEmpty()
                ? List.of(new SparkApp("rebuilt", queries))
                : queries.stream()
                        .map(query -> new SparkApp("rebuilt", List.of(query)))
                        .toList();
        if (applications.isEmpty()) {
            // A trace without Spark is taken to have no shuffle data. So it gets one task, at the end, in nobody's way.
            applications =
                    List.of(new SparkApp("rebuilt", List.of(query(secondsTo(periods.size() - 1) + seconds, 0, guess))));
        }
        return new Trace(name, steadyJobs(), Optional.empty(), periods.get(0).time(), applications, Optional.empty());
    }

    /** Applications that are nearly always there, even while nothing runs, are notebooks or servers. */
    private boolean staysOpen(Guess guess) {
        return guess.staysOpen() > 0
                && IntStream.range(0, periods.size())
                                .filter(index -> elastic(index) < 0.25 && steady[index] == 0)
                                .mapToObj(index -> periods.get(index).applications())
                                .flatMapToDouble(OptionalDouble::stream)
                                .map(count -> Math.min(1, count))
                                .average()
                                .orElse(0.5)
                        > 1 - guess.staysOpen();
    }

    /** The executors of the steady load that come and go together are one job of long tasks. */
    private List<Job> steadyJobs() {
        Map<List<Double>, Integer> executors = new LinkedHashMap<>();
        Deque<Double> since = new ArrayDeque<>();
        for (int index = 0; index <= periods.size(); index++) {
            boolean over = index == periods.size();
            double now = over ? secondsTo(index - 1) + seconds : secondsTo(index);
            int wanted = over ? 0 : steady[index];
            while (since.size() < wanted) {
                since.push(now);
            }
            while (since.size() > wanted) {
                executors.merge(List.of(since.pop(), now), 1, Integer::sum);
            }
        }
        List<Job> jobs = new ArrayList<>();
        int memoryMb = profile.nodeMemoryMb() / EXECUTORS_A_NODE;
        executors.forEach((span, count) ->
                jobs.add(new Job(span.get(0), count, span.get(1) - span.get(0), memoryMb, SLOTS_AN_EXECUTOR)));
        return jobs;
    }

    private List<SparkApp.Query> queries(Guess guess) {
        double[] stillToRun = new double[periods.size() + 1];
        for (int index = periods.size() - 1; index >= 0; index--) {
            stillToRun[index] =
                    elastic(index) * seconds + (periods.get(index).waiting() > 0 ? stillToRun[index + 1] : 0);
        }
        List<SparkApp.Query> queries = new ArrayList<>();
        double done = 0;
        double arrived = 0;
        for (int index = 0; index < periods.size(); index++) {
            double due = done
                    + Math.min(
                            stillToRun[index],
                            elastic(index) * seconds + periods.get(index).waiting() * guess.taskSeconds());
            done += elastic(index) * seconds;
            // Work is held over until it fills an executor, so that a trickle does not turn into many applications.
            if ((due - arrived) * SLOTS_A_NODE >= guess.taskSeconds() * SLOTS_AN_EXECUTOR) {
                queries.add(query(secondsTo(index), (due - arrived) * SLOTS_A_NODE * guess.busyShare(), guess));
                arrived = due;
            }
        }
        return queries;
    }

    private static SparkApp.Query query(double submitSeconds, double taskSeconds, Guess guess) {
        SparkApp.Stage first = stage(List.of(), taskSeconds * (1 - SECOND_STAGE), guess.taskSeconds());
        SparkApp.Stage second = stage(List.of(0), taskSeconds * SECOND_STAGE, SHORT_TASK_SECONDS);
        return new SparkApp.Query(submitSeconds, -1, 0, List.of(first, second));
    }

    private static SparkApp.Stage stage(List<Integer> parents, double seconds, double each) {
        return SparkApp.Stage.around(parents, (int) Math.max(1, Math.round(seconds / each)), each);
    }
}
