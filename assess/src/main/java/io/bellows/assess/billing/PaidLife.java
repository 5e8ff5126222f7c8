package io.bellows.assess.billing;

import io.bellows.assess.usage.LoadHistory;
import io.bellows.assess.usage.Usage;
import io.bellows.policy.Role;
import java.time.Duration;
import java.time.Instant;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** One cluster's life, as it was paid for. Only the periods that have readings count. */
public final class PaidLife {
    public final Map<Usage.Kind, Double> coreHours = new HashMap<>();
    public final Map<Usage.Kind, Double> taskHours = new HashMap<>();
    public final Usage.Life life;
    public final List<LoadHistory.Period> periods;
    public final Duration step;
    public final int coreNodes;
    /** Over the periods. */
    private final DoubleSummaryStatistics nodes;

    private final Duration boot;

    /** {@code boot} is how long a node is paid for before YARN counts it. */
    public PaidLife(Usage.Life life, Duration boot) {
        this(life, boot, life.readings().periods());
    }

    /** A part of the life. */
    PaidLife(Usage.Life life, Duration boot, List<LoadHistory.Period> periods) {
        this.life = life;
        this.boot = boot;
        this.periods = periods;
        step = life.readings().step();
        nodes = periods.stream().mapToDouble(LoadHistory.Period::nodes).summaryStatistics();
        // With nothing to say otherwise, a cluster is taken to have two core nodes.
        double described = life.shape().isPresent()
                ? life.pools(Role.CORE)
                        .mapToDouble(pool -> (double) pool.requested() / pool.largestInstance())
                        .sum()
                : 2;
        double core = life.readings().coreNodes().orElse(Math.min(described, nodes.getMin()));
        coreNodes = (int) Math.max(1, Math.round(core));
        if (!billByMachines()) {
            billByReadings();
        }
    }

    public double hours() {
        return periods.size() * (double) step.toSeconds() / 3600;
    }

    public Instant start() {
        return periods.get(0).time();
    }

    public Instant end() {
        return periods.get(periods.size() - 1).time().plus(step);
    }

    public long minutes() {
        return Duration.between(start(), end()).toMinutes();
    }

    /** The node-hours that YARN had given to containers. */
    public double workHours() {
        return step.toSeconds()
                / 3600.0
                * periods.stream().mapToDouble(LoadHistory.Period::inUse).sum();
    }

    public boolean neverWaited() {
        return life.readings().hasBacklog() && periods.stream().allMatch(period -> period.waiting() == 0);
    }

    public int mostTaskNodes() {
        return (int) Math.round(nodes.getMax()) - coreNodes;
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
        return sum(coreHours) + sum(taskHours) >= 0.9 * hours() * nodes.getAverage();
    }

    /** YARN does not count a node while it boots or shuts down, so that time is added for each node that came. */
    private void billByReadings() {
        double nodeHours = hours() * nodes.getAverage();
        double added = IntStream.range(1, periods.size())
                .mapToDouble(index -> Math.max(
                        0, periods.get(index).nodes() - periods.get(index - 1).nodes()))
                .sum();
        double unseen = life.readings().countsBilledNodes()
                ? 0
                : added * (double) boot.plusMinutes(1).toSeconds() / 3600;
        coreHours.clear();
        taskHours.clear();
        coreHours.put(life.kind(Role.CORE), Math.min(nodeHours, coreNodes * hours()));
        taskHours.put(life.kind(Role.TASK), nodeHours + unseen - sum(coreHours));
    }

    public static double sum(Map<Usage.Kind, Double> hours) {
        return hours.values().stream().mapToDouble(each -> each).sum();
    }
}
