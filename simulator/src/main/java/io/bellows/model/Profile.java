package io.bellows.model;

import static java.time.Duration.ofSeconds;

import io.bellows.engine.Cloud;
import io.bellows.engine.Cluster;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.util.List;

/**
 * How a platform behaves.
 *
 * @param rich whether its metrics include pending memory and vcores
 * @param unitsANode what one node counts for in a policy that counts vCPUs
 * @param drainWaitsFor what keeps a draining node in the cluster
 */
@RecordBuilder
public record Profile(
        String name,
        Cloud cloud,
        Duration boot,
        Duration metricInterval,
        Duration metricDelay,
        boolean rich,
        int nodeMemoryMb,
        int nodeVcores,
        int unitsANode,
        Cluster.DrainWaitsFor drainWaitsFor)
        implements ProfileBuilder.With {
    public static final Profile EMR = reference("emr", Cloud.EMR, 300, 300, 120, false);
    public static final Profile EMR_YARN = reference("emr-yarn", Cloud.EMR, 300, 60, 0, true);
    public static final Profile DATAPROC = reference("dataproc", Cloud.DATAPROC, 120, 60, 60, true);
    public static final List<Profile> ALL = List.of(EMR, EMR_YARN, DATAPROC);

    public static Profile of(Cloud cloud) {
        return cloud == Cloud.EMR ? EMR : DATAPROC;
    }

    private static Profile reference(String name, Cloud cloud, int boot, int interval, int delay, boolean rich) {
        Cluster.DrainWaitsFor drain =
                cloud == Cloud.EMR ? Cluster.DrainWaitsFor.CONTAINERS : Cluster.DrainWaitsFor.APPLICATIONS;
        return new Profile(
                name, cloud, ofSeconds(boot), ofSeconds(interval), ofSeconds(delay), rich, 24_576, 8, 8, drain);
    }

    public Profile withNodes(Duration newBoot, int memoryMb, int vcores) {
        return new Profile(
                name, cloud, newBoot, metricInterval, metricDelay, rich, memoryMb, vcores, vcores, drainWaitsFor);
    }

    /** The same platform, set up so that a drain waits for the applications that ran on the node. */
    public Profile withWaitingDrain() {
        return withDrainWaitsFor(Cluster.DrainWaitsFor.APPLICATIONS);
    }
}
