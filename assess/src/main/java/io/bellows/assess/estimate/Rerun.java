package io.bellows.assess.estimate;

import static java.util.Objects.requireNonNull;

import io.bellows.assess.billing.PaidLife;
import io.bellows.assess.usage.Usage;
import io.bellows.engine.Cloud;
import io.bellows.engine.Cluster;
import io.bellows.engine.Pool;
import io.bellows.model.Profile;
import io.bellows.model.SparkApp;
import io.bellows.policy.Limits;
import io.bellows.policy.Market;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import io.bellows.simulator.run.Contender;
import io.bellows.simulator.run.Result;
import io.bellows.simulator.run.Simulation;
import io.bellows.simulator.traces.Trace;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One cluster's life, as it runs again under a policy. */
public final class Rerun {
    /** Nodes at one time: paid for, in use, and under the policy. */
    public record Moment(Instant time, double paid, double inUse, double bellows) {}

    final PaidLife paid;
    private final Usage.Life life;
    private final Profile profile;
    private final RebuiltLoad rebuilt;

    /** What one task machine counts for in a policy, which on a fleet is its weight. */
    final int weight;

    Rerun(Usage.Life life, Cloud cloud) {
        this.life = life;

        Profile usual = Profile.of(cloud);
        paid = new PaidLife(life, usual.boot());
        Profile sized = usual.withNodes(usual.boot(), (int) life.readings().nodeMb(), RebuiltLoad.SLOTS_A_NODE);
        boolean waits = life.shape()
                .map(cluster -> cluster.cluster().drainWaitsFor())
                .filter(what -> what != Cluster.DrainWaitsFor.CONTAINERS)
                .isPresent();
        profile = waits ? sized.withWaitingDrain() : sized;
        rebuilt = new RebuiltLoad(paid.periods, paid.step, profile);
        weight = life.pools(Role.TASK).mapToInt(Pool::largestInstance).max().orElse(1);
    }

    /** The applications of the logs that began in this life, if there are any, and otherwise the load that the readings imply. */
    Trace load(Optional<Trace> logs, Guess guess) {
        return logs.flatMap(this::within).orElseGet(() -> rebuilt.trace(life.id(), guess));
    }

    /** Logs that leave out much of the work would make Bellows look cheap, so they are used only if they explain half of it. */
    Optional<Trace> within(Trace logs) {
        double shift = logs.start().equals(Trace.UNDATED_START)
                ? 0
                : (double) Duration.between(paid.start(), logs.start()).toSeconds();
        List<SparkApp> own = logs.spark().stream()
                .map(app -> app.later(shift))
                .filter(app -> app.submitSeconds() >= -paid.step.toSeconds()
                        && app.submitSeconds()
                                < Duration.between(paid.start(), paid.end()).toSeconds())
                .toList();
        double logged = own.stream()
                        .flatMap(app -> app.queries().stream())
                        .mapToDouble(SparkApp.Query::taskSeconds)
                        .sum()
                / RebuiltLoad.SLOTS_A_NODE;
        double used = 3600 * paid.workHours();
        return Optional.of(Trace.ofSpark(life.id(), paid.start(), own))
                .filter(unused -> !own.isEmpty() && logged >= 0.5 * used);
    }

    /** The load under the policy, on the cluster's own pools, and from the size that it really had. */
    Result under(Policy policy, Trace load) {
        List<Pool> own = life.pools(Role.TASK)
                .sorted(Comparator.comparing(pool -> pool.running() + pool.requested() == 0))
                .map(pool -> Pool.of(pool.id(), Role.TASK, pool.market(), 0, 0))
                .toList();
        // The model counts machines, so it takes a policy's sizes as vCPUs, also where they are a fleet's units.
        int vcpus = life.pools(Role.TASK)
                .flatMap(pool -> Stream.ofNullable(pool.vcpus()))
                .findFirst()
                .orElse(RebuiltLoad.SLOTS_A_NODE);
        int units = weight * (policy.limits().unit() == Limits.Unit.VCPUS ? vcpus : 1);
        Policy counted = weight > 1 ? policy.withLimits(policy.limits().withUnit(Limits.Unit.VCPUS)) : policy;
        return run(Contender.of("the policy", counted), load, own, profile.withUnitsANode(units));
    }

    /** The same load at the sizes that the cluster really had, for a fair comparison of waiting. */
    Result asItWas(Policy policy, Trace load) {
        NavigableMap<Instant, Double> sizes = new TreeMap<>();
        paid.periods.forEach(period -> sizes.put(period.time(), period.nodes()));
        Contender replay = Contender.of("as it was", policy).by(model -> now -> {
            double nodes =
                    requireNonNull(sizes.floorEntry(now.plus(profile.boot()))).getValue();
            return model.pools().get(1).resizeTo((int) Math.max(0, Math.round(nodes) - paid.coreNodes));
        });
        // The real jobs survived those shrinks, or their repeated work is in the load already.
        return run(replay, load, List.of(), profile.withWaitingDrain());
    }

    private Result run(Contender scaler, Trace load, List<Pool> taskPools, Profile platform) {
        List<Pool> usual = Simulation.Setup.standard(profile).pools();
        List<Pool> pools = new ArrayList<>(
                List.of(Pool.of(usual.get(0).id(), Role.CORE, Market.ON_DEMAND, paid.coreNodes, paid.coreNodes)));
        pools.addAll(taskPools.isEmpty() ? usual.subList(1, 2) : taskPools);
        int first = (int) Math.max(0, Math.round(paid.periods.get(0).nodes()) - paid.coreNodes);
        pools.set(1, pools.get(1).withRequested(first).withRunning(first));
        return Simulation.run(
                scaler, load, platform, new Simulation.Setup(pools, (int) paid.minutes(), (minute, model) -> {}));
    }

    List<Moment> moments(Result result) {
        int minutes = (int) Math.max(1, paid.step.toMinutes());
        return paid.periods.stream()
                .map(period -> {
                    int from =
                            (int) Duration.between(paid.start(), period.time()).toMinutes();
                    double nodes = result.timeline().subList(from, from + minutes).stream()
                            .collect(Collectors.averagingInt(Result.Moment::nodes));
                    return new Moment(period.time(), period.nodes(), period.inUse(), nodes);
                })
                .toList();
    }

    /** With the minute that each node takes to shut down, and with any work that runs on after the history ends. */
    double taskHoursOf(Result result) {
        List<Result.Moment> timeline = result.timeline();
        double covered = paid.hours() * 60 / paid.minutes();
        double removed = covered
                * IntStream.range(1, timeline.size())
                        .map(minute -> Math.max(
                                0,
                                timeline.get(minute - 1).nodes()
                                        - timeline.get(minute).nodes()))
                        .sum();
        double overtime = timeline.stream()
                .skip(paid.minutes())
                .mapToInt(Result.Moment::nodes)
                .sum();
        double nodes = moments(result).stream().collect(Collectors.averagingDouble(Moment::bellows));
        return Math.max(0, paid.hours() * (nodes - paid.coreNodes)) + (removed + overtime) / 60;
    }
}
