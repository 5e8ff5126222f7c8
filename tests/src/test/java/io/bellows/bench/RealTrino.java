package io.bellows.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.json.Json;
import io.bellows.core.sources.trino.TrinoSource;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.model.Worker;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.sandbox.Hosted;
import io.bellows.testing.Rig;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** The real handler scales real Trino. The sandbox's EMR API stands between them, and each of its machines gets a worker. */
final class RealTrino {
    private static final String ID = "j-TRINO";
    private static final String POLICY = "max: %d\nmin: %d\ndemand: cost\n";

    private static final int ATTEMPTS = 12;

    private final Services services;
    private final TrinoCluster trino;
    private final Rig rig;
    private final WorkerPool pool;

    /** The addresses of the machines that run, by their names. */
    private final Map<String, String> machines = new TreeMap<>();

    private RealTrino(Services services, String version, Rig rig) throws Exception {
        this.services = services;
        this.rig = rig;
        trino = new TrinoCluster(services, version);
        rig.settings.put(TrinoSource.URL, trino.url("127.0.0.1"));
        ClusterModel model = new ClusterModel(ID, Profile.EMR.withNodes(Duration.ofSeconds(5), 24_576, 8), rig.birth())
                .withPool("ig-TASK", Role.TASK, Market.SPOT, 0, 1);
        rig.host(model, 0).onLoopback().applications("Trino");
        pool = model.pool("ig-TASK");
    }

    static JsonNode run(boolean brief) throws Exception {
        Map<String, String> jdks = new TreeMap<>(Map.of("432", System.getProperty("java.home")));
        Optional.ofNullable(System.getenv("JAVA25_HOME"))
                .filter(unused -> !brief)
                .ifPresent(jdk -> jdks.put("483", jdk));
        ObjectNode result = Json.object().putPOJO("versions", jdks.keySet());
        for (Map.Entry<String, String> version : jdks.entrySet()) {
            try (Services services = new Services(Path.of(version.getValue()));
                    Rig rig = new Rig(Cloud.EMR, Instant.now().truncatedTo(ChronoUnit.SECONDS))) {
                new RealTrino(services, version.getKey(), rig)
                        .measure()
                        .forEach((field, count) ->
                                result.put(field, result.path(field).asInt() + count));
            }
        }
        return result;
    }

    private Map<String, Integer> measure() throws Exception {
        rig.policy(POLICY.formatted(2, 0));
        CompletableFuture<Boolean> waiting = trino.query(0, 1);
        tickUntil("a cluster without workers has answered a query", waiting::isDone);
        int grownFromZero = machines.size();

        List<CompletableFuture<Boolean>> careful = new ArrayList<>(List.of(waiting, busyOnTwoWorkers()));
        rig.policy(POLICY.formatted(1, 1));
        tickUntil("Bellows has removed a worker while queries run", () -> {
            if (careful.get(careful.size() - 1).isDone()) {
                careful.add(trino.query(10, 1));
            }
            return machines.size() < 2;
        });
        int removed = 2 - machines.size();
        int failed = (int) careful.stream().filter(query -> !query.join()).count();

        // The control is the same shrink by a policy that ignores Trino.
        CompletableFuture<Boolean> control = busyOnTwoWorkers();
        rig.policy("min: 1\nmax: 1\nreadTrino: false\nreadYarn: false");
        tickUntil("a worker was removed without a drain", () -> machines.size() < 2);
        int controlFailed = control.join() ? 0 : 1;
        if (grownFromZero == 0 || failed > 0 || controlFailed == 0) {
            throw new AssertionError(failed + " queries failed, and " + controlFailed
                    + " in the control; the logs are in " + services.root);
        }
        return Map.of(
                "grownFromZero",
                grownFromZero,
                "workersRemoved",
                removed,
                "queries",
                careful.size(),
                "queriesFailed",
                failed,
                "controlQueriesFailed",
                controlFailed);
    }

    private CompletableFuture<Boolean> busyOnTwoWorkers() throws Exception {
        rig.policy(POLICY.formatted(2, 2));
        tickUntil("two workers have started", () -> machines.size() == 2 && count(trino::started) == 2);
        Instant known = Instant.now().plusSeconds(20);
        tickUntil(
                "the coordinator has had time to find them", () -> Instant.now().isAfter(known));
        // Trino may give a whole query to one worker, above all when the other is new. One that reaches the second
        // worker only at its end is no good either, because it would be over before a worker could be removed.
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            CompletableFuture<Boolean> query = trino.query(40, 2);
            Instant halfDone = Instant.now().plusSeconds(20);
            tickUntil(
                    "a query has tasks on both, or has ended",
                    () -> query.isDone() || count(address -> trino.tasksOn(address) > 0) == 2);
            if (!query.isDone() && Instant.now().isBefore(halfDone)) {
                return query;
            }
            tickUntil("that query has ended", query::isDone);
        }
        throw new AssertionError("no query began on both workers; the logs are in " + services.root);
    }

    private interface Question {
        boolean of(String address) throws InterruptedException;
    }

    private int count(Question question) throws InterruptedException {
        int count = 0;
        for (String address : machines.values()) {
            count += question.of(address) ? 1 : 0;
        }
        return count;
    }

    /** The clock keeps to real time, because the workers report how long they have been up. */
    private void tickUntil(String what, Callable<Boolean> holds) throws Exception {
        Set<String> said = new HashSet<>();
        services.await(what, () -> {
            rig.clock.advance(Duration.between(rig.clock.instant(), Instant.now()));
            JsonNode decision = rig.alarm(ID);
            if (said.add(decision.path("reason").asText())) {
                System.err.println("  " + decision.path("action").asText() + ": "
                        + decision.path("explanation").asText() + " " + decision.path("notes"));
            }
            Map<String, String> wanted =
                    pool.joined().stream().collect(Collectors.toMap(Worker::host, Hosted::loopbackAddress));
            for (Map.Entry<String, String> machine : wanted.entrySet()) {
                if (machines.put(machine.getKey(), machine.getValue()) == null) {
                    trino.startWorker(machine.getKey(), machine.getValue());
                }
            }
            machines.keySet().stream().filter(name -> !wanted.containsKey(name)).forEach(services::stop);
            machines.keySet().retainAll(wanted.keySet());
            return holds.call();
        });
    }
}
