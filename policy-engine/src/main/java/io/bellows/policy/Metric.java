package io.bellows.policy;

import static java.util.stream.Collectors.joining;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** One series, named as CloudWatch would name it. */
public record Metric(String name, String namespace, Map<String, String> dimensions, Statistic statistic) {
    public static final String EMR_NAMESPACE = "AWS/ElasticMapReduce";
    public static final String CLUSTER_ID = "${emr.clusterId}";
    public static final String CLUSTER_NAME = "${cluster.name}";
    public static final Map<String, String> OWN_CLUSTER = Map.of("JobFlowId", CLUSTER_ID);

    public Metric {
        dimensions = dimensions.size() == 1
                ? Map.copyOf(dimensions)
                : Collections.unmodifiableMap(new TreeMap<>(dimensions));
    }

    /** The average of one of the cluster's own series. */
    public static Metric own(String name) {
        return new Metric(name, EMR_NAMESPACE, OWN_CLUSTER, Statistic.AVERAGE);
    }

    public boolean isOwn() {
        return namespace.equals(EMR_NAMESPACE) && dimensions.equals(OWN_CLUSTER);
    }

    /** Whether it is one of the series that a cluster has without any setup. */
    public boolean isStandard() {
        return isOwn() && Metrics.STANDARD.contains(name);
    }

    /** The key of the raw series in a snapshot: {@code [namespace:]name[{key=value,...}]}. */
    public String seriesKey() {
        String key = namespace.equals(EMR_NAMESPACE) ? name : namespace + ":" + name;
        return dimensions.equals(OWN_CLUSTER)
                ? key
                : dimensions.entrySet().stream()
                        .map(pair -> pair.getKey() + "=" + pair.getValue())
                        .collect(joining(",", key + "{", "}"));
    }

    /** The key of the series once a cloud has applied the statistic. */
    public String key() {
        return statistic == Statistic.AVERAGE ? seriesKey() : seriesKey() + ":" + statistic.code();
    }

    public Map<String, String> dimensionsFor(String clusterId, String clusterName) {
        Map<String, String> filled = new TreeMap<>(dimensions);
        filled.replaceAll((key, value) -> value.replace(CLUSTER_ID, clusterId).replace(CLUSTER_NAME, clusterName));
        return filled;
    }
}
