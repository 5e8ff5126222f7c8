package io.bellows.core.cloud;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.bellows.core.ClusterRef;
import io.bellows.core.Mode;
import io.bellows.engine.Cluster;
import io.bellows.engine.Pool;
import io.bellows.engine.readings.Checks;
import io.bellows.policy.Policy;
import io.bellows.policy.Source;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a cloud says of a cluster.
 *
 * @param tags Bellows' own tags or labels only
 * @param figures undated metrics that come with the description
 * @param properties the YARN, Spark and HDFS settings that bear on scaling
 * @param resourceManagers where the cloud says that YARN's REST API is
 * @param machines by the host names that YARN may know them by
 * @param hardware by pool
 * @param applications those installed, in small letters. It is empty if that is not known
 * @param created when the cluster was created, if the cloud says
 * @param notes what a decision should say of the reading, such as that an optional call failed
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
@RecordBuilder
public record Description(
        @JsonProperty(required = true) ClusterRef ref,
        String name,
        Map<String, String> tags,
        @JsonProperty(required = true) Cluster cluster,
        List<Pool> pools,
        Map<String, Double> figures,
        Map<String, String> properties,
        List<String> resourceManagers,
        Map<String, Machine> machines,
        Map<String, Hardware> hardware,
        List<String> notes,
        List<String> applications,
        @Nullable Instant created)
        implements DescriptionBuilder.With {
    public static final String POLICY_TAG = "bellows-policy";
    public static final String MODE_TAG = "bellows-mode";
    public static final String JOB_TAG = "bellows-job";
    public static final String WARM_TAG = "bellows-warm";

    /** A scheduler often puts the date, or the number of the run, at the end of a cluster's name. */
    private static final Pattern RUN = Pattern.compile(
            "(?:(?<=\\p{L})[-_ ]*|[-_ ]+)\\d{4}[-_]?\\d\\d[-_]?\\d\\d[\\dTZtz:+._ -]*$|(?<=\\w)[-_ #]+\\d+$");

    /**
     * One virtual machine, and what it counts for in its pool.
     *
     * @param addresses its private IP address and then its full host name, as far as the cloud gives them
     */
    public record Machine(
            String id,
            String pool,
            int units,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> addresses) {
        public Machine {
            addresses = Checks.list(addresses);
        }
    }

    /**
     * What a pool's machines cost at most, and the disks that they really have.
     *
     * @param weights the units that each instance type counts for, where that is more than one
     */
    public record Hardware(
            @Nullable String bid,
            List<String> volumes,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Integer> weights) {}

    public Description {
        requireNonNull(ref);
        requireNonNull(cluster);
        name = requireNonNullElse(name, "");
        tags = new TreeMap<>(tags);
        tags.keySet().retainAll(Set.of(POLICY_TAG, MODE_TAG, JOB_TAG, WARM_TAG));
        properties = new TreeMap<>(properties);
        properties.keySet().retainAll(Property.ALL);
        pools = Checks.list(pools);
        resourceManagers = Checks.list(resourceManagers);
        notes = Checks.list(notes);
        applications = Checks.list(applications);
    }

    public static Description of(
            ClusterRef ref, String name, Map<String, String> tags, Cluster cluster, List<Pool> pools) {
        return new Description(
                ref, name, tags, cluster, pools, Map.of(), Map.of(), List.of(), Map.of(), Map.of(), List.of(),
                List.of(), null);
    }

    public String id() {
        return cluster.id();
    }

    public Optional<String> policyName() {
        return Optional.ofNullable(tags.get(POLICY_TAG)).map(String::strip);
    }

    /** The job of which this cluster is one run. */
    public String job() {
        return tags.getOrDefault(JOB_TAG, "").isBlank()
                ? jobOf(name.isEmpty() ? ref.name() : name)
                : tags.getOrDefault(JOB_TAG, "").strip();
    }

    /** The job of a cluster with this name and no tag. */
    public static String jobOf(String name) {
        return RUN.matcher(name).replaceFirst("");
    }

    public boolean pausedByTag() {
        return tags.getOrDefault(MODE_TAG, "").strip().equalsIgnoreCase("paused");
    }

    /** A cluster of which nothing is known but its address. */
    public static Description unknown(ClusterRef ref) {
        return of(ref, "", Map.of(), Cluster.of(ref.cloud(), ref.name(), Cluster.State.UNAVAILABLE, null), List.of());
    }

    /** No tag makes a shadow deployment live, and any value that is not understood counts as shadow. */
    public Mode mode(Mode deployed) {
        boolean optIn = deployed == Mode.OPT_IN;
        boolean live = tags.getOrDefault(MODE_TAG, optIn ? "" : "live").strip().equalsIgnoreCase("live");
        return !live ? Mode.SHADOW : optIn ? Mode.LIVE : deployed;
    }

    /** With the applications that the cloud lists, of which some may be engines whose work Bellows cannot read. */
    public Description running(List<String> installed) {
        List<String> names =
                installed.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
        return withApplications(names)
                .withCluster(cluster.withEngines(Policy.UNREADABLE_ENGINES.stream()
                        .filter(engine -> names.contains(engine.toLowerCase(Locale.ROOT)))
                        .toList()));
    }

    /** EMR installs YARN with almost any application, but not with these engines alone. */
    public boolean has(Source source) {
        return source == Source.TRINO
                ? applications.contains("trino")
                : applications.isEmpty() || !Set.of("trino", "presto").containsAll(applications);
    }
}
