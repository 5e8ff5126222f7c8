package io.bellows.assess.usage;

import static java.util.Objects.requireNonNull;

import io.bellows.core.BadInput;
import io.bellows.policy.Metrics;
import io.bellows.policy.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** A cluster's metrics over days, under EMR's names, as they are collected from a cloud or a file. */
public final class LoadHistory {
    public static final String CORE_NODES = "CoreNodesRunning";

    /** Nodes in any state that the cloud bills for, where it has such a metric. */
    public static final String BILLED_NODES = "BilledNodes";

    /** What an assessment asks CloudWatch for. */
    public static final List<String> OF_EMR = List.of(
            Metrics.MEMORY_ALLOCATED,
            Metrics.MEMORY_TOTAL,
            Metrics.CONTAINERS_ALLOCATED,
            Metrics.CONTAINERS_PENDING,
            Metrics.ACTIVE_NODES,
            Metrics.APPS_RUNNING,
            CORE_NODES);

    /** No scaler multiplies a cluster by this much and undoes it within one step. */
    private static final double WILD = 8;

    /** The cluster during one step of time. The three amounts are in nodes. */
    public record Period(Instant time, double nodes, double inUse, double waiting, OptionalDouble applications) {}

    private final Map<String, NavigableMap<Instant, Double>> series = new TreeMap<>();

    private final List<String> leftOut = new ArrayList<>();

    public void put(String name, Instant time, double value) {
        if (!(value >= 0 && value < 1e12)) {
            leaveOut(name, time, value);
            return;
        }
        series.computeIfAbsent(name, unused -> new TreeMap<>()).put(time.truncatedTo(ChronoUnit.MINUTES), value);
    }

    private void leaveOut(String name, Instant time, double value) {
        leftOut.add(name + " of " + Text.number(value) + " at " + time);
    }

    /** The points that cannot be true. It is complete once the periods have been asked for. */
    public List<String> leftOut() {
        return leftOut;
    }

    /** Drops each single point that is far above both of its neighbours and the series' usual level, or above what the cluster had. */
    private void dropWildPoints() {
        for (String name :
                List.of(Metrics.MEMORY_TOTAL, Metrics.ACTIVE_NODES, BILLED_NODES, Metrics.MEMORY_ALLOCATED)) {
            NavigableMap<Instant, Double> points = of(name);
            double usual =
                    median(points.values().stream().mapToDouble(value -> value)).orElse(0);
            Predicate<Instant> wild = time -> name.equals(Metrics.MEMORY_ALLOCATED)
                    ? at(Metrics.MEMORY_TOTAL, time)
                            .filter(total -> requireNonNull(points.get(time)) > 2 * total)
                            .isPresent()
                    : requireNonNull(points.get(time))
                            > WILD
                                    * Stream.of(points.lowerEntry(time), points.higherEntry(time))
                                            .filter(Objects::nonNull)
                                            .mapToDouble(Map.Entry::getValue)
                                            .reduce(usual, Math::max);
            points.keySet().stream()
                    .filter(wild)
                    .toList()
                    .forEach(time -> leaveOut(name, time, requireNonNull(points.remove(time))));
        }
    }

    public boolean isEmpty() {
        return series.isEmpty();
    }

    private NavigableMap<Instant, Double> of(String name) {
        return series.getOrDefault(name, new TreeMap<>());
    }

    private Optional<Double> at(String name, Instant time) {
        return Optional.ofNullable(of(name).get(time));
    }

    private Optional<Double> totalMb(Instant time) {
        return at(Metrics.MEMORY_TOTAL, time)
                .or(() -> at(Metrics.MEMORY_AVAILABLE, time)
                        .flatMap(free -> at(Metrics.MEMORY_ALLOCATED, time).map(used -> used + free)));
    }

    private Optional<Double> active(Instant time) {
        return at(Metrics.ACTIVE_NODES, time)
                .or(() -> at(BILLED_NODES, time))
                .or(() -> at("TotalNodesRunning", time).map(withMaster -> withMaster - 1));
    }

    private static OptionalDouble median(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return sorted.length == 0 ? OptionalDouble.empty() : OptionalDouble.of(sorted[sorted.length / 2]);
    }

    /** The usual time between two points. */
    public Duration step() {
        NavigableMap<Instant, Double> points = of(Metrics.MEMORY_ALLOCATED);
        return Duration.ofSeconds((long) median(points.keySet().stream().skip(1).mapToDouble(time ->
                        (double) Duration.between(points.lowerKey(time), time).toSeconds()))
                .orElse(300));
    }

    /** Throws {@link BadInput}, naming a metric that is missing. */
    public double nodeMb() {
        return median(of(Metrics.MEMORY_ALLOCATED).keySet().stream()
                        .flatMap(time -> totalMb(time)
                                .flatMap(total -> active(time)
                                        .filter(nodes -> nodes > 0 && total > 0)
                                        .map(nodes -> total / nodes))
                                .stream())
                        .mapToDouble(size -> size))
                .orElseThrow(() -> new BadInput("the history needs " + Metrics.MEMORY_ALLOCATED + ", "
                        + Metrics.MEMORY_TOTAL + " and " + Metrics.ACTIVE_NODES
                        + " at the same times (on Dataproc, yarn/memory_size and yarn/nodemanagers), and has "
                        + (isEmpty() ? "no datapoint" : "only " + String.join(", ", series.keySet()))));
    }

    public OptionalDouble coreNodes() {
        return median(of(CORE_NODES).values().stream().mapToDouble(count -> count));
    }

    /** Whether the count of nodes includes those that boot and drain. */
    public boolean countsBilledNodes() {
        return series.containsKey(BILLED_NODES);
    }

    public boolean hasBacklog() {
        return series.containsKey(Metrics.CONTAINERS_PENDING) || series.containsKey(Metrics.MEMORY_PENDING);
    }

    /** The periods for which both the nodes and their use are known, oldest first. */
    public List<Period> periods() {
        dropWildPoints();
        double nodeMb = nodeMb();
        double containerMb = median(of(Metrics.MEMORY_ALLOCATED).entrySet().stream()
                        .flatMap(used -> at(Metrics.CONTAINERS_ALLOCATED, used.getKey())
                                .filter(count -> count > 0)
                                .map(count -> used.getValue() / count)
                                .stream())
                        .mapToDouble(size -> size))
                .orElse(nodeMb / 2);
        List<Period> periods = new ArrayList<>();
        of(Metrics.MEMORY_ALLOCATED)
                .forEach((time, usedMb) -> active(time).ifPresent(active -> {
                    double nodes = at(BILLED_NODES, time)
                            .orElse(Math.max(active, totalMb(time).orElse(0.0) / nodeMb));
                    double waitingMb = at(Metrics.MEMORY_PENDING, time)
                            .orElse(containerMb
                                    * at(Metrics.CONTAINERS_PENDING, time).orElse(0.0));
                    periods.add(new Period(
                            time,
                            nodes,
                            usedMb / nodeMb,
                            waitingMb / nodeMb,
                            at(Metrics.APPS_RUNNING, time)
                                    .map(OptionalDouble::of)
                                    .orElseGet(OptionalDouble::empty)));
                }));
        return periods;
    }
}
