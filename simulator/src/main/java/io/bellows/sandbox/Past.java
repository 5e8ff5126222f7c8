package io.bellows.sandbox;

import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.simulator.run.Contender;
import io.bellows.simulator.run.Simulation;
import io.bellows.simulator.traces.SyntheticSpark;
import io.bellows.simulator.traces.Trace;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The two weeks before a sandbox's cluster was started. One simulated weekday and one quieter day repeat.
 *
 * @param machines the task nodes that have ended
 */
record Past(List<ClusterModel.Sample> samples, List<Machine> machines) {
    private static final int DAY_MINUTES = 24 * 60;
    private static final int MOST_NODES = 40;

    record Machine(Instant from, Instant to) {}

    private record Minute(Map<String, Double> figures, int taskNodes) {}

    /** The cluster kept one size, or else the platform's own scaler sized it. */
    static Past of(ClusterModel cluster, boolean fixed, Instant from, Instant to) {
        Trace busy = SyntheticSpark.day(cluster.id().hashCode(), List.of(SyntheticSpark.Kind.values()));
        Contender scaler =
                Contender.baselines(cluster.profile(), busy, MOST_NODES).get(fixed ? 1 : 0);
        Trace quiet = Trace.ofSpark(
                "quiet",
                busy.start(),
                IntStream.range(0, busy.spark().size() / 4)
                        .mapToObj(index -> busy.spark().get(4 * index))
                        .toList());
        List<Minute> weekday = day(scaler, busy, cluster.profile());
        List<Minute> weekend = day(scaler, quiet, cluster.profile());
        Past past = new Past(new ArrayList<>(), new ArrayList<>());
        Deque<Instant> running = new ArrayDeque<>();
        for (Instant time = from; time.isBefore(to); time = time.plusSeconds(60)) {
            ZonedDateTime utc = time.atZone(ZoneOffset.UTC);
            Minute minute =
                    (utc.getDayOfWeek().getValue() > 5 ? weekend : weekday).get(utc.getHour() * 60 + utc.getMinute());
            if (utc.getMinute() % cluster.profile().metricInterval().toMinutes() == 0) {
                past.samples.add(new ClusterModel.Sample(time, minute.figures()));
            }
            while (running.size() < minute.taskNodes()) {
                running.push(time);
            }
            while (running.size() > minute.taskNodes()) {
                past.machines.add(new Machine(running.pop(), time));
            }
        }
        running.forEach(start -> past.machines.add(new Machine(start, to)));
        return past;
    }

    private static List<Minute> day(Contender scaler, Trace trace, Profile profile) {
        List<Minute> minutes = new ArrayList<>();
        Simulation.Watcher watcher = (minute, model) ->
                minutes.add(new Minute(model.figures(), model.pools().get(1).nodes()));
        Simulation.run(
                scaler,
                trace,
                profile,
                new Simulation.Setup(Simulation.Setup.standard(profile).pools(), DAY_MINUTES, watcher));
        return minutes;
    }
}
