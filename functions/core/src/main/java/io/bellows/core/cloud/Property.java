package io.bellows.core.cloud;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The cluster settings that bear on scaling. No others are kept, since a cluster's configuration may hold secrets. */
public final class Property {
    public static final String REPLICATION = "dfs.replication";
    public static final String NODE_MEMORY = "yarn.nodemanager.resource.memory-mb";
    public static final String NODE_VCORES = "yarn.nodemanager.resource.cpu-vcores";
    static final String WEB_ADDRESS = "yarn.resourcemanager.webapp.address";
    public static final String INSTANCE_COLLECTION = "instanceCollectionType";
    public static final String DRAIN_TIMEOUT = "yarn.resourcemanager.nodemanager-graceful-decommission-timeout-secs";
    public static final String NODE_LABELS = "yarn.node-labels.enabled";
    public static final String MASTER_LABEL = "yarn.node-labels.am.default-node-label-expression";

    public static final String DYNAMIC_ALLOCATION = "spark.dynamicAllocation.enabled";
    public static final String MASTERS_ON_PRIMARY = "am.primary_only";

    /** The retries that Dataproc gives to the clusters that it scales itself, each as it would be set. */
    public static final List<String> DATAPROC_RETRIES = List.of(
            "yarn:yarn.resourcemanager.am.max-attempts=10",
            "mapred:mapreduce.map.maxattempts=10",
            "mapred:mapreduce.reduce.maxattempts=10",
            "spark:spark.task.maxFailures=10",
            "spark:spark.stage.maxConsecutiveAttempts=10",
            "spark:spark.yarn.am.attemptFailuresValidityInterval=1h",
            "spark:spark.yarn.executor.failuresValidityInterval=1h");

    public static final String RELEASE = "releaseLabel";

    static final String HTTP_POLICY = "yarn.http.policy";
    static final String HTTPS_ADDRESS = "yarn.resourcemanager.webapp.https.address";

    // What the adapters note of a cluster for their own later use.
    public static final String SECURITY_CONFIGURATION = "securityConfiguration";
    public static final String GROUPS_WITH_NODE_LISTS = "groupsWithNodeLists";
    public static final String SCALE_DOWN = "scaleDownBehavior";
    public static final String ZONE = "availabilityZone";
    public static final String GATEWAY = "componentGateway";

    public static final Set<String> ALL = Stream.concat(
                    DATAPROC_RETRIES.stream().map(Property::keyOf),
                    Stream.of(
                            Drains.WAIT_FOR_APPLICATIONS,
                            Drains.WAIT_FOR_SHUFFLE,
                            Drains.SHUFFLE_SERVICE,
                            Drains.DENY_LIST_TIMEOUT,
                            HTTP_POLICY,
                            HTTPS_ADDRESS,
                            SECURITY_CONFIGURATION,
                            GROUPS_WITH_NODE_LISTS,
                            GATEWAY,
                            ZONE,
                            SCALE_DOWN,
                            REPLICATION,
                            NODE_MEMORY,
                            NODE_VCORES,
                            WEB_ADDRESS,
                            INSTANCE_COLLECTION,
                            DRAIN_TIMEOUT,
                            NODE_LABELS,
                            MASTER_LABEL,
                            MASTERS_ON_PRIMARY,
                            DYNAMIC_ALLOCATION,
                            RELEASE))
            .collect(Collectors.toUnmodifiableSet());

    private Property() {}

    /** Whether the setting has this value, in any letter case. */
    public static boolean is(Map<String, String> properties, String key, String value) {
        return properties.getOrDefault(key, "").strip().equalsIgnoreCase(value);
    }

    /** On EMR, a YARN decommission timeout of zero or less means no wait at all. */
    public static boolean skipsDrain(Map<String, String> properties) {
        return is(properties, DRAIN_TIMEOUT, "0") || is(properties, DRAIN_TIMEOUT, "-1");
    }

    /** The key in a setting such as {@code spark:KEY=VALUE}. */
    public static String keyOf(String setting) {
        return setting.replaceAll(".*:|=.*", "");
    }

    public static Optional<Integer> positive(Map<String, String> properties, String key) {
        return Optional.ofNullable(properties.get(key))
                .map(String::strip)
                .filter(value -> value.matches("[1-9]\\d{0,8}"))
                .map(Integer::valueOf);
    }

    /** The ResourceManager's REST API on one of the cluster's masters, without TLS. */
    static String resourceManager(Map<String, String> properties, String host) {
        return "http://" + host + ":" + port(properties, WEB_ADDRESS, "8088");
    }

    /**
     * Every address that it may have there. From EMR 7.3, a security configuration may put it on TLS; the cluster's
     * description does not say whether it does, and AWS and Hadoop name different ports.
     */
    public static List<String> resourceManagers(Map<String, String> properties, String host) {
        String plain = resourceManager(properties, host);
        List<String> secure = List.of(
                "https://" + host + ":" + port(properties, HTTPS_ADDRESS, "8090"), plain.replace("http:", "https:"));
        String policy = properties.getOrDefault(HTTP_POLICY, "");
        if (policy.equals("HTTPS_ONLY")) {
            return secure;
        }
        boolean maybe = policy.isEmpty()
                && properties.containsKey(SECURITY_CONFIGURATION)
                && EmrRelease.of(properties).atLeast(7, 3);
        return maybe ? List.of(secure.get(0), secure.get(1), plain) : List.of(plain);
    }

    private static String port(Map<String, String> properties, String key, String usual) {
        Matcher port = Pattern.compile(":(\\d{1,5})$").matcher(properties.getOrDefault(key, ""));
        return port.find() ? port.group(1) : usual;
    }
}
