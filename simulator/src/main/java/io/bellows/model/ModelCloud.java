package io.bellows.model;

import static java.util.Objects.requireNonNull;

import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.MetricSource;
import io.bellows.engine.Cloud;
import io.bellows.engine.Cluster;
import io.bellows.engine.ClusterBuilder;
import io.bellows.engine.Decision;
import io.bellows.engine.Point;
import io.bellows.engine.Pool;
import io.bellows.engine.PoolBuilder;
import io.bellows.engine.metrics.Query;
import io.bellows.policy.Metrics;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The reconciler's ports straight onto models, with no protocol in between. */
public final class ModelCloud implements Clusters, MetricSource {
    private final Map<ClusterRef, ClusterModel> clusters = new LinkedHashMap<>();
    private final Clock clock;

    public ModelCloud(Clock clock) {
        this.clock = clock;
    }

    public static ClusterRef refOf(ClusterModel model) {
        return ClusterRef.parse(
                model.profile().cloud() == Cloud.EMR ? "emr:" + model.id() : "dataproc:sandbox/local/" + model.id());
    }

    public ClusterRef add(ClusterModel model) {
        clusters.put(refOf(model), model);
        return refOf(model);
    }

    private ClusterModel model(ClusterRef ref) {
        ClusterModel model = requireNonNull(clusters.get(ref));
        model.advanceTo(clock.instant());
        return model;
    }

    @Override
    public List<ClusterRef> list() {
        return List.copyOf(clusters.keySet());
    }

    @Override
    public Optional<Description> describe(ClusterRef ref) {
        Cluster running = Cluster.of(ref.cloud(), ref.name(), Cluster.State.RUNNING, null);
        return Optional.ofNullable(clusters.get(ref))
                .map(model -> Description.of(ref, model.id(), model.tags(), running, List.of()));
    }

    @Override
    public Description inspect(Description cluster, Interest interest) {
        ClusterModel model = model(cluster.ref());
        Profile profile = model.profile();
        return cluster.withCluster(ClusterBuilder.builder()
                        .cloud(profile.cloud())
                        .id(model.id())
                        .state(model.updates().current().isPresent() ? Cluster.State.UPDATING : Cluster.State.RUNNING)
                        .canCancelDrain(profile.cloud() == Cloud.DATAPROC)
                        .operation(Optional.ofNullable(interest.operation())
                                .flatMap(model.updates()::find)
                                .orElse(null))
                        .build()
                        .withDrainWaitsFor(profile.drainWaitsFor()))
                .withPools(model.pools().stream().map(pool -> pool(pool, model)).toList());
    }

    private static Pool pool(WorkerPool pool, ClusterModel model) {
        Profile profile = model.profile();
        Pool.Trait kind = pool.inFleet() ? Pool.Trait.UNTIMED_DRAIN : Pool.Trait.CHOOSES_NODES;
        return PoolBuilder.builder()
                .id(pool.id())
                .role(pool.role())
                .market(pool.market())
                .requested(pool.inFleet() ? model.fleetOf(pool).target(pool) : pool.requested())
                .running(pool.running())
                .nodeMemoryMb(profile.nodeMemoryMb())
                .nodeVcores(profile.nodeVcores())
                .vcpus(profile.unitsANode())
                .weight(pool.weight() > 1 ? pool.weight() : null)
                .traits(
                        profile.cloud() != Cloud.EMR
                                ? List.of()
                                : pool.inFleet() && model.fleetOf(pool).queued() > 0
                                        ? List.of(kind, Pool.Trait.RESIZING)
                                        : List.of(kind))
                .build();
    }

    @Override
    public Optional<String> rival(Description cluster) {
        return Optional.empty();
    }

    @Override
    public Receipt resize(Description cluster, Order order) {
        ClusterModel model = model(cluster.ref());
        Duration timeout = order.drainTimeout();
        Receipt busy = Receipt.busy(new Fault(Fault.Cause.REJECTED, "the cluster is not in a state to take this"));

        if (order.targets().keySet().stream().anyMatch(id -> model.pool(id).inFleet())) {
            // As with EMR, a request states the targets of both of a fleet's markets.
            Map<FleetResizes, Map<String, Integer>> fleets = new LinkedHashMap<>();
            for (WorkerPool pool : model.pools()) {
                int target = order.targets()
                        .getOrDefault(pool.id(), model.fleetOf(pool).target(pool));
                fleets.computeIfAbsent(model.fleetOf(pool), unused -> new TreeMap<>())
                        .put(pool.id(), target);
            }
            fleets.values()
                    .removeIf(targets -> Collections.disjoint(
                            targets.keySet(), order.targets().keySet()));
            fleets.forEach((fleet, targets) -> fleet.request(targets, timeout, order.orderTimeout()));
            return Receipt.accepted(null);
        }
        if (model.profile().cloud() == Cloud.EMR) {
            order.targets()
                    .forEach((pool, target) -> model.pool(pool)
                            .resize(target, timeout, order.nodes().getOrDefault(pool, Decision.NodeChoice.NONE)));
            return Receipt.accepted(null);
        }
        return order.cancelsDrain()
                ? (model.updates().cancel() ? Receipt.accepted(null) : busy)
                : model.updates()
                        .start(order.id(), order.targets(), timeout)
                        .map(operation -> Receipt.accepted(operation.id()))
                        .orElse(busy);
    }

    @Override
    public List<Map<String, List<Point>>> read(List<MetricSource.Wish> requests, Instant now) {
        return requests.stream().map(request -> read(request, now)).toList();
    }

    private Map<String, List<Point>> read(MetricSource.Wish request, Instant now) {
        ClusterModel model = model(request.cluster().ref());
        int period = (int) model.profile().metricInterval().toSeconds();
        Map<Duration, List<ClusterModel.Sample>> windows = new HashMap<>();
        Map<String, List<Point>> series = new TreeMap<>();
        for (Query query : request.queries()) {
            String name = query.metric().name();
            List<Point> points = new ArrayList<>();
            for (ClusterModel.Sample sample :
                    windows.computeIfAbsent(query.lookback(), lookback -> model.visibleSince(now.minus(lookback)))) {
                Double value = sample.figures().get(name);
                if (value != null) {
                    points.add(new Point(sample.time(), value, period));
                }
            }
            if (!points.isEmpty() && (model.profile().rich() || !Metrics.BEYOND_CLOUDWATCH.contains(name))) {
                series.put(query.metric().seriesKey(), points);
            }
        }
        return series;
    }
}
