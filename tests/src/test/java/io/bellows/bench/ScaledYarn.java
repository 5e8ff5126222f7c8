package io.bellows.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.cloud.Property;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.model.Worker;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntSupplier;

/**
 * A real YARN cluster that the real handler scales through the sandbox's EMR API, on the real clock. It has one core node, and
 * starts with no task node. As on EMR, a draining node is switched off once it has no container.
 */
final class ScaledYarn implements AutoCloseable {
    private static final String CLUSTER = "j-REAL";

    /** A drain in progress: when it began, and whether the node had a container then. */
    private record Drain(Instant began, boolean busy) {}

    final YarnWithSpark yarn;
    final List<JsonNode> decisions = new CopyOnWriteArrayList<>();

    /** For each node that was drained while it had a container, how long that container stayed. */
    final Map<String, Duration> busyDrains = new ConcurrentHashMap<>();

    /** How long EMR takes to switch off a node that is empty. */
    volatile Duration removalTime = Duration.ZERO;

    private final Services services;
    private final Rig rig = new Rig(Cloud.EMR, Instant.now());
    private final WorkerPool tasks;
    private final Set<String> machines = ConcurrentHashMap.newKeySet();
    private final Map<String, Drain> drains = new HashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> loops = new ArrayList<>();

    ScaledYarn(Services services, String version, String policy) throws Exception {
        this.services = services;
        yarn = new YarnWithSpark(services, version);
        yarn.boot(YarnWithSpark.CORE);
        services.await(
                "YARN has its core node",
                () -> !yarn.containers().orElse(Map.of()).isEmpty());
        rig.settings.put(Settings.YARN, YarnWithSpark.URL);
        rig.policy(policy);
        ClusterModel model = new ClusterModel(
                        CLUSTER, Profile.EMR.withNodes(Duration.ZERO, YarnWithSpark.NODE_MB, 2), rig.birth())
                .withPool("ig-CORE", Role.CORE, Market.ON_DEMAND, 1, 1)
                .withPool("ig-TASK", Role.TASK, Market.SPOT, 0, 1);
        model.reporting(false);
        rig.host(model, 0).property(Property.NODE_MEMORY, String.valueOf(YarnWithSpark.NODE_MB));
        tasks = model.pool("ig-TASK");
        followTheModel();
        repeat(this::followTheModel, () -> 400);
        // A fixed pace could keep missing the gaps between a loop's jobs.
        repeat(this::look, () -> ThreadLocalRandom.current().nextInt(1000, 3000));
    }

    private interface Step {
        void run() throws Exception;
    }

    private void repeat(Step step, IntSupplier pauseMillis) {
        loops.add(threads.submit(() -> {
            while (true) {
                step.run();
                Thread.sleep(pauseMillis.getAsInt());
            }
        }));
    }

    private void look() throws IOException {
        JsonNode decision = rig.alarm(CLUSTER);
        decisions.add(decision);
        rig.log.clear();
        Files.writeString(
                services.root.resolve("decisions.jsonl"),
                decision + "\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    /** Starts, drains and stops the NodeManagers as the model's pool does, and tells the model what they have done. */
    private void followTheModel() throws Exception {
        Optional<Map<String, Integer>> listed = yarn.containers();
        Instant now = Instant.now();
        rig.clock.advance(Duration.between(rig.clock.instant(), now));
        if (listed.isEmpty()) {
            return;
        }
        Map<String, Integer> containers = listed.get();
        Set<String> wanted = new TreeSet<>();
        Set<String> draining = new TreeSet<>();
        synchronized (rig.sandbox) {
            for (Worker worker : tasks.follow(
                    one -> containers.containsKey(one.host()), one -> mayGo(one.host(), containers, now))) {
                wanted.add(worker.host());
                if (worker.draining()) {
                    draining.add(worker.host());
                }
            }
        }
        yarn.drain(draining);
        drains.keySet().retainAll(draining);
        for (String host : draining) {
            boolean busy = containers.getOrDefault(host, 0) > 0;
            Drain drain = drains.computeIfAbsent(host, unused -> new Drain(now, busy));
            if (busy && drain.busy()) {
                busyDrains.put(host, Duration.between(drain.began(), now));
            }
        }
        for (String host : wanted) {
            // YARN stops an empty node by itself, so one whose drain was taken back may have to start again.
            if (machines.add(host) || (!services.runs(host) && !draining.contains(host))) {
                yarn.boot(host);
            }
        }
        machines.stream().filter(host -> !wanted.contains(host)).toList().forEach(host -> {
            machines.remove(host);
            threads.execute(() -> yarn.terminate(host));
        });
    }

    /** YARN gets a moment to stop placing containers on the node. */
    private boolean mayGo(String host, Map<String, Integer> containers, Instant now) {
        Drain drain = drains.get(host);
        return drain != null
                && containers.getOrDefault(host, 0) == 0
                && now.isAfter(drain.began().plusSeconds(1).plus(removalTime));
    }

    /** The task nodes that are being paid for. Throws if the handler or the cluster has stopped being run. */
    Set<String> taskNodes() throws Exception {
        for (Future<?> loop : loops) {
            if (loop.isDone()) {
                loop.get();
            }
        }
        return Set.copyOf(machines);
    }

    /** Removes every task node without asking anyone, as a person might. */
    void removeByHand() {
        synchronized (rig.sandbox) {
            tasks.supply(0);
            tasks.supply(Integer.MAX_VALUE);
        }
    }

    @Override
    public void close() throws IOException {
        threads.shutdownNow();
        rig.close();
        yarn.closeRelays();
    }
}
