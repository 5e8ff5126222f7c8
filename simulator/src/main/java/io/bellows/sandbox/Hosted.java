package io.bellows.sandbox;

import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.ClusterRef;
import io.bellows.core.json.Json;
import io.bellows.model.ClusterModel;
import io.bellows.model.ModelCloud;
import io.bellows.model.Worker;
import io.bellows.model.WorkerPool;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cluster in the sandbox: its model, and what only the cloud's API knows of it. */
public final class Hosted {
    final ClusterModel model;
    final String uuid = UUID.randomUUID().toString();
    final Map<String, String> properties = new TreeMap<>();
    final Set<String> suspended = new HashSet<>();
    String state = "RUNNING";
    String release = "emr-7.5.0";
    int machineQuota = Integer.MAX_VALUE;
    boolean gateway;
    boolean reachable = true;
    List<String> applications = List.of("Hadoop", "Spark");
    String scaleDown = "TERMINATE_AT_TASK_COMPLETION";
    boolean onLoopback;

    /** What EMR keeps of the last resize and shows again, by group or fleet. */
    final Map<String, JsonNode> resizeSettings = new HashMap<>();

    /** The custom metrics that were put, each point as a sample of its own. */
    final List<ClusterModel.Sample> putMetrics = new ArrayList<>();

    String image = "2.2.40-debian12";

    @Nullable
    JsonNode nativePolicy;

    String name;

    /** When the past began and ended. Both are the epoch for a cluster that has none. */
    Instant created = Instant.EPOCH;

    Instant pastUntil = Instant.EPOCH;
    private boolean fixedInThePast;
    private @Nullable Past past = new Past(List.of(), List.of());

    Hosted(ClusterModel model) {
        this.model = model;
        name = model.id().replaceFirst("^j-", "").toLowerCase(Locale.ROOT);
    }

    /** An EMR cluster's name. */
    public Hosted name(String newName) {
        name = newName;
        return this;
    }

    /** Gives the cluster a history of Spark work between two whole minutes, at a fixed size or under the cloud's own scaler. */
    public Hosted past(Instant from, Instant until, boolean fixed) {
        created = from;
        pastUntil = until;
        fixedInThePast = fixed;
        past = null;
        return this;
    }

    /** Simulated when it is first asked for. */
    Past past() {
        past = requireNonNullElseGet(past, () -> Past.of(model, fixedInThePast, created, pastUntil));
        return past;
    }

    boolean ended() {
        return state.startsWith("TERMINATED");
    }

    /** The past is simulated only for a caller that asks for more than a pass does. */
    Stream<ClusterModel.Sample> samplesSince(Instant start) {
        boolean longAgo = start.isBefore(pastUntil.minus(Duration.ofHours(ended() ? 0 : 6)));
        return Stream.concat(
                longAgo
                        ? past().samples().stream()
                                .filter(sample -> !sample.time().isBefore(start))
                        : Stream.empty(),
                ended() ? Stream.empty() : model.visibleSince(start).stream());
    }

    public ClusterModel model() {
        return model;
    }

    public ClusterRef ref() {
        return ModelCloud.refOf(model);
    }

    /** A configuration property, with Dataproc's file prefix where that cloud has one. */
    public Hosted property(String key, String value) {
        properties.put(key, value);
        return this;
    }

    public Hosted state(String newState) {
        state = newState;
        return this;
    }

    /** Whether the function has a route to the cluster's own services. */
    public Hosted reachable(boolean route) {
        reachable = route;
        return this;
    }

    /** EMR's applications, or Dataproc's optional components. */
    public Hosted applications(String... names) {
        applications = List.of(names);
        return this;
    }

    public Hosted scaleDown(String behaviour) {
        scaleDown = behaviour;
        return this;
    }

    public Hosted release(String label) {
        release = label;
        return this;
    }

    /** The most workers that a Dataproc cluster may have before Compute Engine's quota refuses an update. */
    public Hosted machineQuota(int machines) {
        machineQuota = machines;
        return this;
    }

    /** Gives a Dataproc cluster a Component Gateway. */
    public Hosted gateway() {
        gateway = true;
        return this;
    }

    /** Gives each machine of an EMR cluster an address on loopback, where a test can run a service for it. */
    public Hosted onLoopback() {
        onLoopback = true;
        return this;
    }

    public static String loopbackAddress(Worker worker) {
        int number = Integer.parseInt(worker.id().substring(2), 16);
        return "127.1." + number / 250 + "." + (1 + number % 250);
    }

    public Hosted image(String version) {
        image = version;
        return this;
    }

    /** Marks an EMR pool as suspended until it is next resized. */
    public Hosted suspend(String poolId) {
        suspended.add(poolId);
        return this;
    }

    /** Attaches one of the cloud's own policies, as its API would return it. */
    public Hosted nativePolicy(String json) {
        nativePolicy = Json.parse(json);
        return this;
    }

    /** The markets of each fleet, by its id. */
    Map<String, List<WorkerPool>> fleets() {
        return model.pools().stream()
                .collect(Collectors.groupingBy(WorkerPool::group, LinkedHashMap::new, Collectors.toList()));
    }

    boolean usesFleets() {
        return model.pools().stream().anyMatch(WorkerPool::inFleet);
    }
}
