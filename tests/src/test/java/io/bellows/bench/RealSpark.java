package io.bellows.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.Settings;
import io.bellows.core.internal.json.Json;
import io.bellows.core.internal.settings.Property;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.model.Worker;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.testing.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** The real handler scales real Spark on real YARN. The sandbox's EMR API stands between them. */
final class RealSpark {
    private static final String POLICY = "min: 2\nmax: 4\ndemand: balanced\nreadSpark: true\n";

    /** How long Bellows gets, after the wide side's executor has gone, to remove a node that holds its output. */
    private static final int MINUTES_BETWEEN_STAGES = 8;

    private record Outcome(int nodesRemoved, long fetchFailures) {}

    private final Services services;
    private final YarnWithSpark yarn;

    private RealSpark(Services services) throws Exception {
        this.services = services;
        yarn = new YarnWithSpark(services);
    }

    static JsonNode run(boolean brief) throws Exception {
        ObjectNode result = Json.object();
        BiConsumer<String, Long> add =
                (field, count) -> result.put(field, result.path(field).asLong() + count);
        try (Services services = new Services(Path.of(System.getProperty("java.home")))) {
            RealSpark bench = new RealSpark(services);
            for (String kind : brief ? List.of("sql") : List.of("plain", "sql")) {
                Outcome careful = bench.job(kind, POLICY);
                Outcome control = bench.job(kind, POLICY + "shuffle: remote");
                if (careful.nodesRemoved() == 0 || careful.fetchFailures() > 0 || control.fetchFailures() == 0) {
                    throw new AssertionError("the " + kind + " job gave " + careful + ", and its control " + control);
                }
                add.accept("nodesRemoved", (long) careful.nodesRemoved());
                add.accept("fetchFailures", careful.fetchFailures());
                add.accept("controlNodesRemoved", (long) control.nodesRemoved());
                add.accept("controlFetchFailures", control.fetchFailures());
            }
        }
        return result;
    }

    private Outcome job(String kind, String policy) throws Exception {
        yarn.fill();
        Path gate = Files.createTempDirectory(services.root, "gate").resolve("open");
        String id = yarn.submit(kind, gate);
        String stages = "http://127.0.0.1:20888/proxy/" + id + "/api/v1/applications/" + id + "/stages";
        try (Rig rig = new Rig(Cloud.EMR, Instant.now().truncatedTo(ChronoUnit.SECONDS))) {
            rig.settings.put(Settings.YARN, YarnWithSpark.URL);
            rig.policy(policy);
            Profile small = Profile.EMR.withNodes(Profile.EMR.boot(), YarnWithSpark.NODE_MB, 2);
            ClusterModel model = new ClusterModel("j-REAL", small, rig.birth())
                    .withPool("ig-TASK", Role.TASK, Market.SPOT, YarnWithSpark.NODES, 1);
            model.reporting(false);
            rig.host(model, 0).property(Property.NODE_MEMORY, String.valueOf(YarnWithSpark.NODE_MB));

            // Any sooner, the control might drain the node of the task that waits, which never empties, and do no harm.
            services.await(
                    "the wide side has ended, and its idle executor has gone",
                    () -> !Services.get(stages + "?status=complete").isEmpty()
                            && yarn.containers().values().stream()
                                            .mapToInt(count -> count)
                                            .sum()
                                    == 2);
            for (int minute = 0; minute < MINUTES_BETWEEN_STAGES; minute++) {
                tick(rig, model);
            }
            int removed = YarnWithSpark.NODES - yarn.containers().size();
            Files.createFile(gate);
            services.await(
                    "the job has succeeded",
                    () -> Services.get(YarnWithSpark.URL + "/ws/v1/cluster/apps/" + id)
                            .at("/app/finalStatus")
                            .asText()
                            .equals("SUCCEEDED"));
            Path log = services.root.resolve("events").resolve(id + "_1");
            services.await("its event log is closed", () -> Files.exists(log));
            return new Outcome(
                    removed,
                    Files.readAllLines(log).stream()
                            .filter(event -> event.contains("\"Reason\":\"FetchFailed\""))
                            .count());
        }
    }

    /** As on EMR, a node that was removed stops as soon as it has no container. */
    private void tick(Rig rig, ClusterModel model) throws InterruptedException {
        JsonNode decision = rig.after(1).alarm("j-REAL");
        System.err.println("  " + decision.path("action").asText() + ": "
                + decision.path("explanation").asText() + " " + decision.path("notes"));
        Set<String> staying =
                model.pool("ig-TASK").joined().stream().map(Worker::host).collect(Collectors.toSet());
        yarn.containers().forEach((host, containers) -> {
            if (containers == 0 && !staying.contains(host)) {
                services.stop(host);
            }
        });
    }
}
