package io.bellows.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.aws.ScalingHandler;
import io.bellows.core.cloud.Description;
import io.bellows.core.events.Platform;
import io.bellows.core.json.Json;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.gcp.PubSubFunction;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.model.SteppedClock;
import io.bellows.sandbox.Hosted;
import io.bellows.sandbox.WatchedSandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A real handler, through the real SDK clients, against the sandbox on a stepped clock. */
public final class Rig implements AutoCloseable {
    public static final String RULES = """
            max: 20
            gracefulDecommissionTimeout: 2h
            rules:
              - {name: busy, when: {metric: YARNMemoryAvailablePercentage, below: 15}, add: 2}
              - {name: idle, when: {metric: YARNMemoryAvailablePercentage, above: 75}, remove: 4}
            """;

    public final SteppedClock clock;
    public final WatchedSandbox sandbox;
    public final Map<String, String> settings;
    public final List<JsonNode> log = Collections.synchronizedList(new ArrayList<>());
    private final Cloud cloud;
    private final List<WatchedSandbox.Received> calls = new ArrayList<>();
    private final List<Hosted> hosted = new ArrayList<>();
    private boolean route;
    private Platform handler;
    private UnreliableNetwork network;

    public Rig(Cloud cloud) {
        this(cloud, Instant.parse("2026-03-02T09:00:00Z"));
    }

    public Rig(Cloud cloud, Instant start) {
        this.cloud = cloud;
        clock = new SteppedClock(start);
        try {
            sandbox = new WatchedSandbox(clock);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        settings = sandbox.settings();
        settings.put(Settings.POLICIES, cloud == Cloud.EMR ? "s3://bucket/policies" : "gs://bucket/policies");
        settings.put(Settings.STATE, cloud == Cloud.EMR ? "dynamodb://state" : "gs://bucket/state");
        policy(RULES);
    }

    /** The clusters have no route to YARN until a policy names a source, so that a test of anything else sees the cloud's metrics. */
    public void policy(String text) {
        if (text.matches("(?s).*read(Yarn|Spark).*")) {
            withRoute();
        }
        sandbox.putObject("bucket/policies/test.yaml", text);
    }

    /** A tagged cluster with two core nodes, which has run for ten minutes with this many long tasks. */
    public Hosted cluster(String id, int taskNodes, int tasks) {
        return host(
                ClusterModel.standard(id, cloud == Cloud.EMR ? Profile.EMR : Profile.DATAPROC, birth(), taskNodes),
                tasks);
    }

    public Rig withRoute() {
        route = true;
        hosted.forEach(cluster -> cluster.reachable(true));
        return this;
    }

    public Instant birth() {
        return clock.instant().minusSeconds(600);
    }

    public Hosted host(ClusterModel model, int tasks) {
        if (tasks > 0) {
            model.load(tasks, Duration.ofHours(5));
        }
        model.withTag(Description.POLICY_TAG, "test").advanceTo(clock.instant());
        Hosted added = sandbox.add(model).reachable(route);
        hosted.add(added);
        return added;
    }

    /** Puts a proxy between the sandbox and the handlers that are made from now on. */
    public UnreliableNetwork network() {
        if (network == null) {
            try {
                network = new UnreliableNetwork(sandbox.url());
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            settings.replaceAll((name, value) -> value.replace(sandbox.url(), network.url()));
            handler = null;
        }
        return network;
    }

    public Platform handler() {
        if (handler == null) {
            handler = coldStart();
        }
        return handler;
    }

    public Platform coldStart() {
        Consumer<ObjectNode> sink = record -> log.add(Json.parse(Json.write(record)));
        return cloud == Cloud.EMR
                ? new ScalingHandler(new Settings(settings), clock, sink)
                : new PubSubFunction(new Settings(settings), clock, sink);
    }

    public String alarmFor(String id) {
        return cloud == Cloud.EMR
                ? "{\"AlarmName\": \"a\", \"Trigger\": {\"Dimensions\": [{\"name\": \"JobFlowId\", \"value\": \"" + id
                        + "\"}]}}"
                : "{\"incident\": {\"resource\": {\"labels\": {\"project_id\": \"sandbox\", \"region\": \"local\", \"cluster_name\": \""
                        + id + "\"}}}}";
    }

    /** The summary of the pass that an alarm leads to. */
    public JsonNode alarm(String id) {
        return handler().handle(alarmFor(id)).path("decisions").path(0);
    }

    public String reason(String id) {
        return alarm(id).path("reason").asText();
    }

    public String tickEvent() {
        return cloud == Cloud.EMR ? "{\"detail-type\": \"Scheduled Event\"}" : "{\"tick\": {}}";
    }

    public JsonNode tick() {
        return handler().handle(tickEvent());
    }

    public Rig after(int minutes) {
        clock.advance(Duration.ofMinutes(minutes));
        return this;
    }

    public void ticks(int minutes) {
        IntStream.range(0, minutes).forEach(minute -> after(1).tick());
    }

    public List<WatchedSandbox.Received> calls(String actionPattern) {
        calls.addAll(sandbox.takeCalls());
        return calls.stream()
                .filter(call -> call.action().matches(actionPattern))
                .toList();
    }

    public List<WatchedSandbox.Received> resizes() {
        return calls(".*(:Modify.*|\\.update)");
    }

    @Override
    public void close() {
        Optional.ofNullable(network).ifPresent(UnreliableNetwork::close);
        sandbox.close();
    }
}
