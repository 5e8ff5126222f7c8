package io.bellows.aws;

import static java.util.Objects.requireNonNullElse;

import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.Drains;
import io.bellows.core.cloud.Property;
import io.bellows.engine.Cloud;
import io.bellows.engine.Cluster;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.emr.EmrClient;
import software.amazon.awssdk.services.emr.model.ClusterState;
import software.amazon.awssdk.services.emr.model.ClusterSummary;
import software.amazon.awssdk.services.emr.model.Ec2InstanceAttributes;
import software.amazon.awssdk.services.emr.model.EmrException;
import software.amazon.awssdk.services.emr.model.InvalidRequestException;
import software.amazon.awssdk.services.emr.model.ListClustersRequest;
import software.amazon.awssdk.services.emr.model.ListClustersResponse;
import software.amazon.awssdk.services.emr.model.ScaleDownBehavior;

/** EMR's clusters, whether they are built from instance groups or from fleets. */
public record EmrClusters(Aws aws) implements Clusters {
    /** EMR allows 20 calls of ListClusters at once, and each gives 50 clusters. */
    private static final int PAGES_A_TICK = 10;

    private static final Set<ClusterState> ENDED =
            Set.of(ClusterState.TERMINATING, ClusterState.TERMINATED, ClusterState.TERMINATED_WITH_ERRORS);
    private static final Set<ClusterState> READY = Set.of(ClusterState.RUNNING, ClusterState.WAITING);
    private static final Pattern NO_SUCH_CLUSTER = Pattern.compile(
            "(?i)^\\S*NotFound|(cluster|job ?flow)( id)?( '?j-\\S+)? (is not valid|not valid|does not exist|(was )?not found)");

    @Override
    public List<ClusterRef> list() {
        return list(summary -> true, null, Integer.MAX_VALUE).clusters();
    }

    @Override
    public List<ClusterRef> named(String name) {
        return list(summary -> name.equals(summary.name()), null, Integer.MAX_VALUE)
                .clusters();
    }

    @Override
    public Optional<ClusterRef> latestRun(String job) {
        return everyCluster().stream()
                .filter(summary ->
                        job.equals(summary.name()) || job.equals(Description.jobOf(String.valueOf(summary.name()))))
                .max(Comparator.comparing(EmrClusters::created))
                .flatMap(summary -> ClusterRef.tryParse("emr:" + summary.id()));
    }

    /** Those that have ended too. */
    public List<ClusterSummary> everyCluster() {
        return aws.onEmr(
                "ListClusters",
                emr -> emr.listClustersPaginator().clusters().stream().toList());
    }

    public static Instant created(ClusterSummary summary) {
        return Optional.ofNullable(summary.status())
                .map(status -> status.timeline())
                .map(timeline -> timeline.creationDateTime())
                .orElse(Instant.EPOCH);
    }

    @Override
    public Page listFrom(@Nullable String marker) {
        return list(summary -> true, marker, PAGES_A_TICK);
    }

    private Page list(Predicate<ClusterSummary> wanted, @Nullable String marker, int mostPages) {
        ListClustersRequest request = ListClustersRequest.builder()
                .clusterStates(ClusterState.RUNNING, ClusterState.WAITING)
                .marker(marker)
                .build();
        List<ListClustersResponse> pages = aws.onEmr(
                "ListClusters",
                emr -> emr.listClustersPaginator(request).stream()
                        .limit(mostPages)
                        .toList());
        if (!pages.stream().allMatch(ListClustersResponse::hasClusters)) {
            throw Aws.incomplete("elasticmapreduce:ListClusters");
        }
        return new Page(
                pages.stream()
                        .flatMap(page -> page.clusters().stream())
                        .filter(wanted)
                        .flatMap(summary -> ClusterRef.tryParse("emr:" + summary.id()).stream())
                        .toList(),
                pages.get(pages.size() - 1).marker());
    }

    @Override
    public Optional<Description> describe(ClusterRef ref) {
        return get(ref).filter(cluster -> !ENDED.contains(cluster.status().state()))
                .map(cluster -> description(ref, cluster));
    }

    /** A cluster with all its pools, whether or not it has ended. */
    public Optional<Description> asItWas(ClusterRef ref) {
        return endedOrNot(ref).map(cluster -> withPools(new EmrPools(cluster, true)));
    }

    public Optional<Description> endedOrNot(ClusterRef ref) {
        return get(ref).map(cluster -> description(ref, cluster));
    }

    private Description withPools(EmrPools pools) {
        if (usesFleets(pools.found)) {
            new InstanceFleets(aws).read(pools);
        } else {
            new InstanceGroups(aws).read(pools);
        }
        return pools.description();
    }

    private Optional<software.amazon.awssdk.services.emr.model.Cluster> get(ClusterRef ref) {
        return ask(
                        aws,
                        "DescribeCluster",
                        NO_SUCH_CLUSTER,
                        emr -> emr.describeCluster(request -> request.clusterId(ref.name())))
                .map(reply -> Optional.ofNullable(reply.cluster())
                        .filter(cluster -> cluster.status() != null)
                        .orElseThrow(() -> Aws.incomplete("elasticmapreduce:DescribeCluster")));
    }

    private static Description description(ClusterRef ref, software.amazon.awssdk.services.emr.model.Cluster cluster) {
        Map<String, String> tags = new HashMap<>();
        cluster.tags().forEach(tag -> tags.put(tag.key(), requireNonNullElse(tag.value(), "")));
        Map<String, String> properties = EmrPools.properties(Map.of(), cluster.configurations());
        properties.put(Property.INSTANCE_COLLECTION, String.valueOf(cluster.instanceCollectionType()));
        properties.put(Property.RELEASE, String.valueOf(cluster.releaseLabel()));
        Optional.ofNullable(cluster.securityConfiguration())
                .ifPresent(name -> properties.put(Property.SECURITY_CONFIGURATION, name));
        Optional.ofNullable(cluster.ec2InstanceAttributes())
                .map(Ec2InstanceAttributes::ec2AvailabilityZone)
                .ifPresent(zone -> properties.put(Property.ZONE, zone));
        if (cluster.scaleDownBehavior() == ScaleDownBehavior.TERMINATE_AT_INSTANCE_HOUR) {
            properties.put(Property.SCALE_DOWN, cluster.scaleDownBehaviorAsString());
        }
        String unready = READY.contains(cluster.status().state())
                ? null
                : "the cluster is " + cluster.status().stateAsString();
        Cluster condition = Cluster.of(
                Cloud.EMR, ref.name(), unready == null ? Cluster.State.RUNNING : Cluster.State.UNAVAILABLE, unready);
        List<String> masters = Stream.ofNullable(cluster.masterPublicDnsName())
                .flatMap(host -> Property.resourceManagers(properties, host).stream())
                .toList();
        return Description.of(ref, cluster.name(), tags, Drains.onEmr(condition, properties), List.of())
                .withProperties(properties)
                .withResourceManagers(masters)
                .withCreated(
                        cluster.status().timeline() == null
                                ? null
                                : cluster.status().timeline().creationDateTime())
                .running(cluster.applications().stream()
                        .map(application -> String.valueOf(application.name()).replace("PrestoSQL", "Presto"))
                        .toList());
    }

    /** EMR calls an unknown cluster, and a feature that its release lacks, an invalid request. Its words tell which. */
    static <T> Optional<T> ask(Aws aws, String operation, Pattern absence, Function<EmrClient, T> call) {
        return aws.onEmr(operation, emr -> {
            try {
                return Optional.of(call.apply(emr));
            } catch (EmrException refusal) {
                boolean invalid = refusal instanceof InvalidRequestException
                        || Aws.code(refusal).matches("ValidationException|.*NotFound.*");
                String words = Aws.code(refusal) + " " + refusal.getMessage();
                if (invalid && absence.matcher(words).find()) {
                    return Optional.empty();
                }
                throw refusal;
            }
        });
    }

    @Override
    public Description inspect(Description found, Interest interest) {
        Description inspected = withPools(new EmrPools(found, false));
        return interest.machines() ? withMachines(inspected) : inspected;
    }

    @Override
    public Description withMachines(Description inspected) {
        return EmrMachines.complete(aws, inspected);
    }

    @Override
    public Optional<String> rival(Description cluster) {
        return new NativePolicies(aws).managed(cluster).map(policy -> "EMR managed scaling");
    }

    @Override
    public Receipt resize(Description cluster, Order order) {
        try {
            if (usesFleets(cluster)) {
                new InstanceFleets(aws).resize(cluster, order);
            } else {
                new InstanceGroups(aws).resize(cluster, order);
            }
            return Receipt.accepted(null);
        } catch (Fault fault) {
            return Receipt.failed(fault);
        }
    }

    /** An account gets about one describe call a second. */
    @Override
    public boolean rationed() {
        return true;
    }

    static boolean usesFleets(Description cluster) {
        return "INSTANCE_FLEET".equals(cluster.properties().get(Property.INSTANCE_COLLECTION));
    }
}
