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
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** The real handler scales real Trino. The sandbox's EMR API stands between them, and each of its machines gets a worker. */
final class RealTrino {
    private static final String ID = "j-TRINO";
    private static final String POLICY = "max: %d\nmin: %d\ndemand: cost\n";

    private static final int ATTEMPTS = 12;

    /** Bellows' clock runs this much faster, except while a real worker starts or drains. */
    private static final int HASTE = 10;

    /** How long the coordinator may go on giving tasks to a worker that was killed. */
    private static final Duration TIME_TO_NOTICE = Duration.ofSeconds(45);

    private record Query(Instant sent, CompletableFuture<Boolean> right, CompletableFuture<Instant> ended) {}

    private final Random random = new Random();

    /** Bellows reaches each worker through one of these. Without it the connection is refused, as by a firewall. */
    private final Map<String, Relay> relays = new HashMap<>();

    private Instant lastPass = Instant.now();
    private boolean draining;
    private Instant startedBy = Instant.now();
    private int removed;
    private JsonNode said;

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
        rig.settings.put(TrinoSource.WORKER_URL, "http://{host}:" + (trino.port + 1));
        ClusterModel model = new ClusterModel(ID, Profile.EMR.withNodes(Duration.ofSeconds(5), 24_576, 8), rig.birth())
                .withPool("ig-TASK", Role.TASK, Market.SPOT, 0, 1);
        model.reporting(false);
        rig.host(model, 0).onLoopback().applications("Trino");
        pool = model.pool("ig-TASK");
    }

    static JsonNode run(boolean brief) throws Exception {
        Duration load = Duration.ofSeconds(brief ? 240 : 600);
        Map<String, String> jdks = new TreeMap<>(Map.of("432", System.getProperty("java.home")));
        Optional.ofNullable(System.getenv("JAVA25_HOME"))
                .filter(unused -> !brief)
                .ifPresent(jdk -> jdks.put("483", jdk));
        ObjectNode result = Json.object().putPOJO("versions", jdks.keySet());
        for (Map.Entry<String, String> version : jdks.entrySet()) {
            try (Services services = new Services(Path.of(version.getValue()));
                    Rig rig = new Rig(Cloud.EMR, Instant.now().truncatedTo(ChronoUnit.SECONDS))) {
                new RealTrino(services, version.getKey(), rig)
                        .measure(load)
                        .forEach((field, count) ->
                                result.put(field, result.path(field).asInt() + count));
            }
        }
        return result;
    }

    private Map<String, Integer> measure(Duration load) throws Exception {
        rig.policy(POLICY.formatted(4, 0));
        List<Query> queries = new ArrayList<>();
        runFreely(load.dividedBy(2), queries);

        warm(3, 20);
        tickUntil("three workers run", () -> count(trino::started) >= 3);
        List<String> names = new ArrayList<>(machines.keySet());
        Collections.shuffle(names, random);
        services.stop(names.get(0));
        Instant killedAt = Instant.now();
        String hidden = names.get(1);
        relays.remove(hidden).close();
        runFreely(load.dividedBy(4), queries);

        if (machines.containsKey(hidden)) {
            relays.put(hidden, new Relay(machines.get(hidden), trino.port + 1, trino.port));
        }
        runFreely(load.dividedBy(4), queries);
        tickUntil(
                "every query has ended, and every machine has gone",
                () -> machines.isEmpty()
                        && queries.stream().allMatch(query -> query.right().isDone()));
        List<Query> failed =
                queries.stream().filter(query -> !query.right().join()).toList();
        int byTheKill = (int) failed.stream()
                .filter(query ->
                        query.ended().join().isAfter(killedAt) && query.sent().isBefore(killedAt.plus(TIME_TO_NOTICE)))
                .count();
        Map<String, Integer> figures = new TreeMap<>(Map.of(
                "workersRemoved",
                removed,
                "queries",
                queries.size(),
                "queriesFailed",
                failed.size() - byTheKill,
                "queriesFailedByTheKill",
                byTheKill));

        // The control is a shrink by a policy that ignores Trino.
        CompletableFuture<Boolean> control = busyOnTwoWorkers();
        figures.put("rightsTakenFromOthers", trino.othersKeepTheirRights() ? 0 : 1);
        rig.policy("min: 1\nmax: 1\nreadTrino: false\nreadYarn: false");
        tickUntil("a worker was removed without a drain", () -> machines.size() < 2);
        figures.put("controlQueriesFailed", control.join() ? 0 : 1);
        return figures;
    }

    /** Queries arrive at random. They sleep and use little CPU, so warm floors come at random too, and leave workers to remove. */
    private void runFreely(Duration time, List<Query> queries) throws Exception {
        Instant end = Instant.now().plus(time);
        while (Instant.now().isBefore(end)) {
            queries.add(send());
            if (random.nextInt(4) == 0) {
                warm(random.nextInt(2, 4), random.nextInt(2, 6));
            }
            Instant next = Instant.now().plusSeconds(random.nextInt(4, 25));
            tickUntil("the next query is due", () -> Instant.now().isAfter(next));
        }
    }

    private void warm(int size, int minutes) {
        rig.handler()
                .handle(Json.write(Map.of(
                        "cluster", "emr:" + ID, "dryRun", false, "warm", Map.of("min", size, "for", minutes + "m"))));
    }

    private Query send() {
        CompletableFuture<Boolean> right = trino.query(random.nextInt(1, 8), 1);
        return new Query(Instant.now(), right, right.thenApply(unused -> Instant.now()));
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

    private void tickUntil(String what, Callable<Boolean> holds) throws Exception {

        services.await(what, () -> {
            rig.clock.advance(Duration.between(lastPass, Instant.now())
                    .multipliedBy(draining || Instant.now().isBefore(startedBy) ? 1 : HASTE));
            lastPass = Instant.now();
            JsonNode decision = rig.alarm(ID);
            draining = !rig.handler()
                    .deployment()
                    .records()
                    .state(ID)
                    .memory()
                    .drainingWorkers()
                    .isEmpty();
            if (!decision.path("reason").equals(said)) {
                said = decision.path("reason");
                System.err.println("  " + decision.path("action").asText() + ": "
                        + decision.path("explanation").asText() + " " + decision.path("notes"));
            }
            Map<String, String> wanted =
                    pool.joined().stream().collect(Collectors.toMap(Worker::host, Hosted::loopbackAddress));
            for (Map.Entry<String, String> machine : wanted.entrySet()) {
                if (machines.put(machine.getKey(), machine.getValue()) == null) {
                    trino.startWorker(machine.getKey(), machine.getValue());
                    startedBy = Instant.now().plusSeconds(40);
                    relays.put(machine.getKey(), new Relay(machine.getValue(), trino.port + 1, trino.port));
                }
            }
            machines.keySet().stream().filter(name -> !wanted.containsKey(name)).forEach(services::stop);
            removed += (int) machines.keySet().stream()
                    .filter(name -> !wanted.containsKey(name))
                    .count();
            machines.keySet().retainAll(wanted.keySet());
            return holds.call();
        });
    }
}
