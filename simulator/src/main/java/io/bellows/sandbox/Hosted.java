package io.bellows.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.ClusterRef;
import io.bellows.core.internal.json.Json;
import io.bellows.model.ClusterModel;
import io.bellows.model.ModelCloud;
import io.bellows.model.WorkerPool;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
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

    /** What EMR keeps of the last resize and shows again, by group or fleet. */
    final Map<String, JsonNode> resizeSettings = new HashMap<>();

    /** The custom metrics that were put, each point as a sample of its own. */
    final List<ClusterModel.Sample> putMetrics = new ArrayList<>();

    String image = "2.2.40-debian12";

    @Nullable
    JsonNode nativePolicy;

    Hosted(ClusterModel model) {
        this.model = model;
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
                .collect(Collectors.groupingBy(
                        pool -> pool.id().replaceFirst("/.*", ""), LinkedHashMap::new, Collectors.toList()));
    }

    /** A pool whose id has a slash is one market of a fleet. */
    boolean usesFleets() {
        return model.pools().stream().anyMatch(pool -> pool.id().contains("/"));
    }
}
