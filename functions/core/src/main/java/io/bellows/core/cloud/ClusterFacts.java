package io.bellows.core.cloud;

import io.bellows.core.ClusterRef;
import io.bellows.core.Mode;
import io.bellows.engine.Cluster;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What follows from a cluster's description. */
public final class ClusterFacts {
    /** An inspection of the sizes alone. */
    public static final Clusters.Interest POOLS_ONLY = new Clusters.Interest(false, null, Map.of());

    private ClusterFacts() {}

    /** A cluster of which nothing is known but its address. */
    public static Description unknown(ClusterRef ref) {
        Cluster cluster = Cluster.of(ref.cloud(), ref.name(), Cluster.State.UNAVAILABLE, null);
        return Description.of(ref, "", Map.of(), cluster, List.of());
    }

    /** A tag can only restrain, so any value that is not understood counts as shadow. */
    public static Mode mode(Description cluster, Mode deployed) {
        String tag = cluster.tags().getOrDefault(Description.MODE_TAG, "live");
        return tag.strip().equalsIgnoreCase("live") ? deployed : Mode.SHADOW;
    }

    /** The cluster's native autoscaler. The cloud is asked only if the description shows none. */
    public static Optional<String> rival(Description cluster, Clusters cloud) {
        return Optional.ofNullable(cluster.cluster().nativeAutoscaler()).or(() -> cloud.rival(cluster));
    }
}
