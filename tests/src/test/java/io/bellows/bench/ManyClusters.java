package io.bellows.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.management.ThreadMXBean;
import io.bellows.core.Fault;
import io.bellows.core.json.Json;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Market;
import io.bellows.policy.Metrics;
import io.bellows.policy.Role;
import io.bellows.sandbox.WatchedSandbox;
import io.bellows.testing.Rig;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An account of EMR clusters under the default quotas, through the real handler and the queue, on a stepped clock. */
final class ManyClusters {
    private static final int HOUR = 3600;

    private final Rig rig = new Rig(Cloud.EMR);
    private final Random random = new Random(1);
    private final List<ClusterModel> busy = new ArrayList<>();
    private final Set<String> seen = new HashSet<>();
    private final Set<ClusterModel> resizing = new HashSet<>();
    private final Map<ClusterModel, Instant> neededSince = new LinkedHashMap<>();
    private final Map<ClusterModel, Instant> burstAt = new LinkedHashMap<>();
    private final Map<ClusterModel, Integer> redeliverAt = new LinkedHashMap<>();
    private final List<Double> waits = new ArrayList<>();
    private int second;
    private final String taskPool;

    private ManyClusters(int clusters, boolean fleets) {
        taskPool = fleets ? "if-TASK/spot" : "ig-TASK";
        EmrQuotas quotas = new EmrQuotas();
        rig.settings.put("BELLOWS_QUEUE_URL", rig.sandbox.url() + "/queue");
        rig.withRoute().policy("{max: 100, demand: balanced}");
        rig.sandbox.throttle(action -> !quotas.admit(action, rig.clock.instant()));
        for (int index = 0; index < clusters; index++) {
            // Each cluster reports on its own phase of the five minutes.

            ClusterModel model = new ClusterModel(
                            "j-" + (100_000 + index), Profile.EMR, rig.birth().minusSeconds(random.nextInt(300)))
                    .withPool(fleets ? "if-CORE/on-demand" : "ig-CORE", Role.CORE, Market.ON_DEMAND, 2, 1)
                    .withPool(taskPool, Role.TASK, Market.SPOT, 1, 1);
            rig.host(model, 16);
            if (index % 10 == 0) {
                busy.add(model);
            }
        }
    }

    static JsonNode run() {
        new ManyClusters(50, false).measure(50);
        ObjectNode small = new ManyClusters(50, false).measure(50);
        ObjectNode result = Json.object();
        result.set("fleets", new ManyClusters(500, true).measure(500));
        result.set("groups", new ManyClusters(2000, false).measure(2000));
        Stream.of("calls", "allocatedMb")
                .forEach(cost -> result.withObjectProperty("perClusterOverFifty")
                        .put(
                                cost,
                                Bench.round(result.path("groups").path(cost).asDouble()
                                        / small.path(cost).asDouble()
                                        / 40)));
        return result;
    }

    private ObjectNode measure(int clusters) {
        while (seen.size() < clusters) {
            step();
        }
        int discovery = second;
        rig.sandbox.takeCalls();
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long bytes = threads.getCurrentThreadAllocatedBytes();
        long start = System.nanoTime();
        while (second < discovery + HOUR) {
            // A busy cluster gets a burst that it has no room for about three times an hour.
            busy.stream()
                    .filter(model -> random.nextInt(1200) == 0 && !burstAt.containsKey(model))
                    .toList()
                    .forEach(model -> {
                        model.advanceTo(rig.clock.instant());
                        model.load(8 * (model.pool(taskPool).requested() + 6), Duration.ofMinutes(8));
                        burstAt.put(model, rig.clock.instant());
                        // YARN shows the backlog at once.
                        if (!model.pool(taskPool).resizing()
                                && model.pool(taskPool).requested() < 100) {
                            neededSince.put(model, rig.clock.instant());
                        }
                    });
            step();
        }
        // A need that is still unmet counts with the time that it has waited so far.
        neededSince
                .values()
                .forEach(since -> waits.add(
                        (double) Duration.between(since, rig.clock.instant()).toSeconds()));
        Map<String, Long> calls = rig.sandbox.takeCalls().stream()
                .collect(Collectors.groupingBy(WatchedSandbox.Received::action, TreeMap::new, Collectors.counting()));
        rig.close();
        Bench.heading("Action, " + clusters + " clusters", "Calls in the hour", "A cluster a day");
        calls.forEach((action, count) -> Bench.row(action, count, Bench.round(24.0 * count / clusters)));
        double share = EmrQuotas.DEFAULTS.entrySet().stream()
                .mapToDouble(quota -> calls.getOrDefault(quota.getKey(), 0L)
                        / (quota.getValue().perSecond() * HOUR))
                .max()
                .orElseThrow();
        return Json.object()
                .put("clusters", clusters)
                .put("quotaShare", Bench.round(share))
                .put("p99SecondsToResize", Bench.percentile(waits, 0.99))
                .put("writesAClusterADay", 24 * calls.getOrDefault("dynamodb:PutItem", 0L) / clusters)
                .put("scaleOutsNeeded", waits.size())
                .put("discoverySeconds", discovery)
                .put("calls", calls.values().stream().mapToLong(Long::longValue).sum())
                .put("seconds", Bench.round((System.nanoTime() - start) / 1e9))
                .put("allocatedMb", (threads.getCurrentThreadAllocatedBytes() - bytes) >> 20);
    }

    private void step() {
        Map<ClusterModel, Integer> before = busy.stream()
                .collect(Collectors.toMap(
                        model -> model, model -> model.pool(taskPool).requested()));
        busy.forEach(this::watch);
        if (second++ % 60 == 0) {
            rig.tick();
        }
        rig.sandbox.receiveMessages().forEach(rig.handler()::handle);
        busy.stream()
                .filter(model -> model.pool(taskPool).requested() > before.get(model))
                .forEach(model -> {
                    Optional.ofNullable(neededSince.remove(model))
                            .ifPresent(since -> waits.add((double)
                                    Duration.between(since, rig.clock.instant()).toSeconds()));
                    burstAt.remove(model);
                });
        rig.log.stream()
                .filter(record -> record.has("snapshot"))
                .forEach(record -> seen.add(record.path("cluster").asText()));
        rig.log.clear();
        rig.clock.advance(Duration.ofSeconds(1));
    }

    /** Sends EMR's event when a resize ends, and notes when a burst's backlog becomes visible with no node on order. */
    private void watch(ClusterModel model) {
        model.advanceTo(rig.clock.instant());
        WorkerPool tasks = model.pool(taskPool);
        if (tasks.resizing()) {
            resizing.add(model);
        } else if (second >= redeliverAt.getOrDefault(model, 0) && resizing.remove(model)) {
            try {
                rig.handler()
                        .handle(
                                "{\"source\": \"aws.emr\", \"detail-type\": \"EMR Instance Group State Change\", \"detail\": {\"state\": \"RUNNING\", \"clusterId\": \""
                                        + model.id() + "\"}}");
            } catch (Fault throttled) {
                // Lambda delivers it again in a minute.
                redeliverAt.put(model, second + 60);
                resizing.add(model);
            }
        }
        Optional.ofNullable(burstAt.get(model))
                .flatMap(time -> model.visibleSince(time).stream().findFirst())
                .filter(sample -> !neededSince.containsKey(model))
                .ifPresent(sample -> {
                    if (sample.figures().get(Metrics.CONTAINERS_PENDING) > 0
                            && tasks.running() >= tasks.requested()
                            && tasks.requested() < 100) {
                        neededSince.put(model, rig.clock.instant());
                    } else {
                        burstAt.remove(model);
                    }
                });
    }
}
