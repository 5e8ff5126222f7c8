package io.bellows.simulator.internal.assess;

import static java.util.Objects.requireNonNull;

import io.bellows.engine.Cloud;
import io.bellows.engine.Cluster;
import io.bellows.engine.Pool;
import io.bellows.model.Profile;
import io.bellows.model.internal.SparkApp;
import io.bellows.policy.Market;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import io.bellows.simulator.Contender;
import io.bellows.simulator.Result;
import io.bellows.simulator.Trace;
import io.bellows.simulator.internal.Runner;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** One cluster's life, as it was paid for and as it runs again under a policy. Only the periods that have readings count. */
public final class Rerun {
    /** Nodes at one time: paid for, in use, and under the policy. */
    public record Moment(Instant time, double paid, double inUse, double bellows) {}

    final Map<Usage.Kind, Double> coreHours = new HashMap<>();
    final Map<Usage.Kind, Double> taskHours = new HashMap<>();
    final Usage.Life life;
    final List<Readings.Period> periods;
    final Duration step;
    final int coreNodes;
    private final Profile profile;

    Rerun(Usage.Life life, Cloud cloud) {
        this.life = life;
        periods = life.readings().periods();
        step = life.readings().step();
        Profile usual = cloud == Cloud.EMR ? Profile.EMR : Profile.DATAPROC;
        Profile sized = usual.withNodes(usual.boot(), (int) life.readings().nodeMb(), RebuiltLoad.SLOTS_A_NODE);
        boolean waits = life.shape()
                .map(cluster -> cluster.cluster().drainWaitsFor())
                .filter(what -> what != Cluster.DrainWaitsFor.CONTAINERS)
                .isPresent();
        profile = waits ? sized.withWaitingDrain() : sized;
        // With nothing to say otherwise, a cluster is taken to have two core nodes.
        double described = life.shape().isPresent()
                ? life.pools(Role.CORE)
                        .mapToDouble(pool -> (double) pool.requested() / pool.largestInstance())
                        .sum()
                : 2;
        coreNodes = (int) Math.max(
                1,
                Math.round(life.readings()
                        .coreNodes()
                        .orElse(Math.min(
                                described,
                                periods.stream()
                                        .mapToDouble(Readings.Period::nodes)
                                        .min()
                                        .orElseThrow()))));
        if (!billByMachines()) {
            billByReadings();
        }
    }

    double hours() {
        return periods.size() * (double) step.toSeconds() / 3600;
    }

    Instant start() {
        return periods.get(0).time();
    }

    Instant end() {
        return periods.get(periods.size() - 1).time().plus(step);
    }

    boolean neverWaited() {
        return life.readings().hasBacklog() && periods.stream().allMatch(period -> period.waiting() == 0);
    }

    int mostTaskNodes() {
        return (int) Math.round(periods.stream()
                        .mapToDouble(Readings.Period::nodes)
                        .max()
                        .orElseThrow())
                - coreNodes;
    }

    /** False if the machines account for less than YARN had, as when the cloud has forgotten some. */
    private boolean billByMachines() {
        NavigableMap<Instant, Integer> index = new TreeMap<>();
        periods.forEach(period -> index.put(period.time(), index.size()));
        ToDoubleFunction<Instant> coveredUpTo = time -> Optional.ofNullable(index.floorEntry(time))
                        .map(period -> (double) period.getValue() * step.toSeconds()
                                + Math.min(
                                        step.toSeconds(),
                                        Duration.between(period.getKey(), time).toSeconds()))
                        .orElse(0.0)
                / 3600;
        life.machines()
                .forEach(machine -> (machine.role() == Role.CORE ? coreHours : taskHours)
                        .merge(
                                machine.kind(),
                                coveredUpTo.applyAsDouble(machine.to()) - coveredUpTo.applyAsDouble(machine.from()),
                                Double::sum));
        return sum(coreHours) + sum(taskHours)
                >= 0.9
                        * hours()
                        * periods.stream()
                                .mapToDouble(Readings.Period::nodes)
                                .average()
                                .orElseThrow();
    }

    /** YARN does not count a node while it boots or shuts down, so that time is added for each node that came. */
    private void billByReadings() {
        double nodeHours = hours()
                * periods.stream().mapToDouble(Readings.Period::nodes).average().orElseThrow();
        double added = IntStream.range(1, periods.size())
                .mapToDouble(index -> Math.max(
                        0, periods.get(index).nodes() - periods.get(index - 1).nodes()))
                .sum();
        double unseen = life.readings().countsBilledNodes()
                ? 0
                : added * (double) profile.boot().plusMinutes(1).toSeconds() / 3600;
        coreHours.clear();
        taskHours.clear();
        coreHours.put(life.kind(Role.CORE), Math.min(nodeHours, coreNodes * hours()));
        taskHours.put(life.kind(Role.TASK), nodeHours + unseen - sum(coreHours));
    }

    static double sum(Map<Usage.Kind, Double> hours) {
        return hours.values().stream().mapToDouble(each -> each).sum();
    }

    /** The applications of the logs that began in this life, if there are any, and otherwise the load that the readings imply. */
    Trace load(Optional<Trace> logs) {
        return logs.flatMap(this::within).orElseGet(() -> RebuiltLoad.of(life.id(), periods, step));
    }

    /** Logs that leave out much of the work would make Bellows look cheap, so they are used only if they explain half of it. */
    Optional<Trace> within(Trace logs) {
        double shift = logs.start().equals(Trace.UNDATED_START)
                ? 0
                : (double) Duration.between(start(), logs.start()).toSeconds();
        List<SparkApp> own = logs.spark().stream()
                .map(app -> app.later(shift))
                .filter(app -> app.submitSeconds() >= -step.toSeconds()
                        && app.submitSeconds()
                                < Duration.between(start(), end()).toSeconds())
                .toList();
        double logged = own.stream()
                        .flatMap(app -> app.queries().stream())
                        .mapToDouble(SparkApp.Query::taskSeconds)
                        .sum()
                / RebuiltLoad.SLOTS_A_NODE;
        double used = periods.stream().mapToDouble(Readings.Period::inUse).sum() * (double) step.toSeconds();
        return Optional.of(new Trace(life.id(), List.of(), Optional.empty(), start(), own))
                .filter(unused -> !own.isEmpty() && logged >= 0.5 * used);
    }

    /** The load under the policy, on the cluster's own pools. */
    Result under(Policy policy, Trace load) {
        List<Pool> own = life.pools(Role.TASK)
                .map(pool -> Pool.of(pool.id(), Role.TASK, pool.market(), 0, 0))
                .toList();
        return run(policy, load, own, Optional.empty());
    }

    /** The same load at the sizes that the cluster really had, for a fair comparison of waiting. */
    Result asItWas(Policy policy, Trace load) {
        NavigableMap<Instant, Double> sizes = new TreeMap<>();
        periods.forEach(period -> sizes.put(period.time(), period.nodes()));
        return run(policy, load, List.of(), Optional.of((minute, model) -> {
            double nodes = requireNonNull(
                            sizes.floorEntry(start().plusSeconds(60L * minute).plus(profile.boot())))
                    .getValue();
            model.pools().get(1).resize((int) Math.max(0, Math.round(nodes) - coreNodes), Policy.LONGEST_DRAIN);
        }));
    }

    private Result run(Policy policy, Trace load, List<Pool> taskPools, Optional<Runner.Scaler> script) {
        List<Pool> usual = Runner.Setup.standard(profile).pools();
        List<Pool> pools =
                new ArrayList<>(List.of(Pool.of(usual.get(0).id(), Role.CORE, Market.ON_DEMAND, coreNodes, coreNodes)));
        pools.addAll(taskPools.isEmpty() ? usual.subList(1, 2) : taskPools);
        // The real jobs survived those shrinks, or their repeated work is in the load already.
        Profile platform = script.isPresent() ? profile.withWaitingDrain() : profile;
        return Runner.run(
                Contender.of("the policy", policy),
                load,
                platform,
                new Runner.Setup(
                        pools, (int) Duration.between(start(), end()).toMinutes(), script, (minute, model) -> {}),
                ended -> {});
    }

    List<Moment> moments(Result result) {
        int minutes = (int) Math.max(1, step.toMinutes());
        return periods.stream()
                .map(period -> {
                    int from = (int) Duration.between(start(), period.time()).toMinutes();
                    return new Moment(
                            period.time(),
                            period.nodes(),
                            period.inUse(),
                            result.timeline().subList(from, from + minutes).stream()
                                    .mapToInt(Result.Moment::nodes)
                                    .average()
                                    .orElseThrow());
                })
                .toList();
    }

    /** With the minute that each node takes to shut down, and with any work that runs on after the history ends. */
    double taskHoursOf(Result result) {
        List<Result.Moment> timeline = result.timeline();
        double removed = IntStream.range(1, timeline.size())
                .map(minute -> Math.max(
                        0,
                        timeline.get(minute - 1).nodes() - timeline.get(minute).nodes()))
                .sum();
        double overtime = timeline.stream()
                .skip(Duration.between(start(), end()).toMinutes())
                .mapToInt(Result.Moment::nodes)
                .sum();
        return Math.max(
                        0,
                        hours()
                                * (moments(result).stream()
                                                .mapToDouble(Moment::bellows)
                                                .average()
                                                .orElseThrow()
                                        - coreNodes))
                + (removed + overtime) / 60;
    }
}
