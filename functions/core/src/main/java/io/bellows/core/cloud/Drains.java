package io.bellows.core.cloud;

import io.bellows.engine.Cluster;
import java.util.Map;

/** Works out what a cluster's drain waits for. Where that is in doubt, it is only the running containers. */
public final class Drains {
    private static final String WATCHER = "yarn.resourcemanager.decommissioning-nodes-watcher.";
    public static final String WAIT_FOR_APPLICATIONS = WATCHER + "wait-for-applications";
    public static final String WAIT_FOR_SHUFFLE = WATCHER + "wait-for-shuffle-data";
    public static final String SHUFFLE_SERVICE = "spark.shuffle.service.enabled";
    public static final String DENY_LIST_TIMEOUT = "spark.blacklist.decommissioning.timeout";

    private Drains() {}

    /** The cluster, with what its drain waits for and for how long. */
    public static Cluster onEmr(Cluster cluster, Map<String, String> properties) {
        return cluster.withDrainWaitsFor(
                        properties.containsKey(Property.SCALE_DOWN)
                                ? Cluster.DrainWaitsFor.CONTAINERS
                                : onEmr(properties))
                .withOwnDrainSeconds(
                        Property.positive(properties, Property.DRAIN_TIMEOUT).orElse(null));
    }

    public static Cluster.DrainWaitsFor onEmr(Map<String, String> properties) {
        EmrRelease release = EmrRelease.of(properties);
        // These three waited for applications. Their patch releases, and all later ones, have a switch that is off.
        boolean waitedByDefault =
                release.major() == 6 && release.minor() >= 8 && release.minor() <= 10 && release.patch() == 0;
        boolean hasSwitch = release.atLeast(6, 8) && !(waitedByDefault && release.minor() < 10);
        if (hasSwitch ? is(properties, WAIT_FOR_APPLICATIONS, waitedByDefault) : waitedByDefault) {
            return unlessCutShort(properties, Cluster.DrainWaitsFor.APPLICATIONS);
        }
        // Before 7.4 that switch covers Hive's shuffle data, but not Spark's.
        return release.atLeast(7, 4) && is(properties, WAIT_FOR_SHUFFLE, false) && is(properties, SHUFFLE_SERVICE, true)
                ? unlessCutShort(properties, Cluster.DrainWaitsFor.SHUFFLE)
                : Cluster.DrainWaitsFor.CONTAINERS;
    }

    /** A fleet obeys only YARN's own timeout. */
    private static Cluster.DrainWaitsFor unlessCutShort(
            Map<String, String> properties, Cluster.DrainWaitsFor configured) {
        return Property.is(properties, Property.INSTANCE_COLLECTION, "INSTANCE_FLEET")
                        && Property.skipsDrain(properties)
                ? Cluster.DrainWaitsFor.CONTAINERS
                : configured;
    }

    public static Cluster.DrainWaitsFor onDataproc(Map<String, String> properties, boolean enhancedFlexibility) {
        return !enhancedFlexibility && is(properties, WAIT_FOR_APPLICATIONS, true)
                ? Cluster.DrainWaitsFor.APPLICATIONS
                : Cluster.DrainWaitsFor.CONTAINERS;
    }

    private static boolean is(Map<String, String> properties, String key, boolean usual) {
        return properties.containsKey(key) ? Property.is(properties, key, "true") : usual;
    }
}
