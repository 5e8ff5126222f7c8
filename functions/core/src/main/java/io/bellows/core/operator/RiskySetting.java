package io.bellows.core.operator;

import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.EmrRelease;
import io.bellows.core.cloud.Property;
import io.bellows.engine.Cloud;
import io.bellows.engine.Pool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A setting of a cluster that puts its jobs at risk when it is scaled, and how to change it. */
public record RiskySetting(String message, String fix) {
    private static final int LONG_DRAIN_SECONDS = 3 * 3600;
    private static final int USUAL_DRAIN_SECONDS = 3600;
    private static final int DATAPROC_ATTEMPTS = 10;

    static List<RiskySetting> of(Description cluster, boolean readsYarn) {
        List<RiskySetting> risks = cluster.ref().cloud() == Cloud.EMR ? ofEmr(cluster, readsYarn) : ofDataproc(cluster);
        if ("false".equals(cluster.properties().get(Property.DYNAMIC_ALLOCATION))) {
            risks.add(new RiskySetting(
                    "without dynamic allocation, a running Spark job neither uses new nodes nor frees idle ones",
                    (cluster.ref().cloud() == Cloud.EMR ? "Set " : "Set spark:") + Property.DYNAMIC_ALLOCATION
                            + "=true"));
        }
        boolean labelled = Stream.of(Property.NODE_LABELS, Property.MASTERS_ON_PRIMARY)
                        .map(cluster.properties()::get)
                        .anyMatch("true"::equalsIgnoreCase)
                || EmrRelease.of(cluster.properties()).labelsByDefault();
        if (labelled && !readsYarn) {
            risks.add(new RiskySetting(
                    "the cluster has node labels, and the cloud's metrics may leave out the work on labelled nodes",
                    "Let the function reach YARN, whose own figures cover every label"));
        }
        return risks;
    }

    private static List<RiskySetting> ofEmr(Description cluster, boolean readsYarn) {
        Map<String, String> set = cluster.properties();
        List<RiskySetting> risks = new ArrayList<>();
        String lengthen = "Set " + Property.DRAIN_TIMEOUT + " above your longest job";
        int drain = Property.positive(set, Property.DRAIN_TIMEOUT).orElse(USUAL_DRAIN_SECONDS);
        if (Property.skipsDrain(set)) {
            risks.add(new RiskySetting("a YARN decommission timeout of -1 or 0 means no wait at all on EMR", lengthen));
        } else if (drain < LONG_DRAIN_SECONDS
                && cluster.pools().stream().anyMatch(pool -> pool.has(Pool.Trait.UNTIMED_DRAIN))) {
            risks.add(new RiskySetting(
                    "fleets obey only YARN's timeout, which kills what still runs after " + drain + " s", lengthen));
        }
        boolean pinned = EmrRelease.of(set).labelsByDefault()
                || ("true".equals(set.get(Property.NODE_LABELS)) && set.containsKey(Property.MASTER_LABEL));
        if (!pinned && !readsYarn) {
            risks.add(new RiskySetting(
                    "application masters, and so Spark drivers, may run on task nodes",
                    "Set " + Property.NODE_LABELS + "=true and " + Property.MASTER_LABEL
                            + "=CORE, or let the function reach YARN"));
        }
        return risks;
    }

    private static List<RiskySetting> ofDataproc(Description cluster) {
        List<RiskySetting> risks = new ArrayList<>();
        List<String> missing = Property.DATAPROC_RETRIES.stream()
                .filter(setting -> setting.endsWith("=" + DATAPROC_ATTEMPTS)
                        ? Property.positive(cluster.properties(), Property.keyOf(setting))
                                        .orElse(0)
                                < DATAPROC_ATTEMPTS
                        : !cluster.properties().containsKey(Property.keyOf(setting)))
                .toList();
        if (!missing.isEmpty()) {
            risks.add(new RiskySetting(
                    "the cluster lacks the extra retries that Dataproc gives to those it scales itself",
                    "Create it with the properties " + String.join(",", missing)));
        }
        return risks;
    }
}
