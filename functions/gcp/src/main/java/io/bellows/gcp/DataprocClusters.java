package io.bellows.gcp;

import com.google.cloud.dataproc.v1.AutoscalingPolicyServiceClient;
import com.google.cloud.dataproc.v1.Cluster;
import com.google.cloud.dataproc.v1.ClusterConfig;
import com.google.cloud.dataproc.v1.UpdateClusterRequest;
import com.google.common.collect.ImmutableList;
import com.google.longrunning.Operation;
import com.google.protobuf.FieldMask;
import com.google.protobuf.util.Durations;
import com.google.protobuf.util.JsonFormat;
import io.bellows.core.BadInput;
import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.policy.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Dataproc's clusters. A resize starts an operation and returns; later passes follow it. */
record DataprocClusters(Google google, Settings settings) implements Clusters {
    static final String PROJECT = "BELLOWS_GCP_PROJECT";
    static final String REGIONS = "BELLOWS_GCP_REGIONS";

    private static final Pattern BUSY =
            Pattern.compile("(?i)ABORTED|cannot be modified outside of|in progress|another (update|operation)|updating"
                    + "|(other|active|running|pending|concurrent)( \\w+)? operations?|cannot be cancelled");

    @Override
    public List<ClusterRef> list() {
        return List.copyOf(list(Optional.empty(), Optional.empty()).values());
    }

    /** The labelled clusters of a project and region by their UUIDs; the deployment's own, where they are not given. */
    Map<String, ClusterRef> list(Optional<String> project, Optional<String> region) {
        return list(project, region, "labels." + Description.POLICY_TAG + " = *", cluster -> true);
    }

    @Override
    public List<ClusterRef> named(String name) {
        Predicate<Cluster> wanted = cluster -> cluster.getClusterName().equals(name)
                || cluster.getClusterUuid().equals(name);
        return List.copyOf(list(Optional.empty(), Optional.empty(), "", wanted).values());
    }

    private Map<String, ClusterRef> list(
            Optional<String> project, Optional<String> region, String filter, Predicate<Cluster> wanted) {
        List<String> regions = region.map(List::of).orElse(settings.list(REGIONS));
        List<String> projects = project.map(List::of).orElse(settings.list(PROJECT));
        if (projects.isEmpty() || regions.isEmpty()) {
            throw new BadInput("which project and region? Name them in the tick, pass --project and --region, or set "
                    + PROJECT + " and " + REGIONS);
        }
        Map<String, ClusterRef> found = new LinkedHashMap<>();
        for (String id : projects) {
            for (String name : regions) {
                listIn(id, name, filter).stream()
                        .filter(wanted)
                        .forEach(cluster -> found.put(
                                cluster.getClusterUuid(),
                                new ClusterRef(Cloud.DATAPROC, id, name, cluster.getClusterName())));
            }
        }
        return found;
    }

    private List<Cluster> listIn(String project, String region, String filter) {
        if (ClusterRef.tryParse("dataproc:" + project + "/" + region + "/any").isEmpty()) {
            throw new BadInput(Text.quote(project + "/" + region) + " is not a project and region");
        }
        return Google.call(
                "dataproc.clusters.list",
                () -> ImmutableList.copyOf(
                        google.dataproc().listClusters(project, region, filter).iterateAll()));
    }

    private Optional<Cluster> get(ClusterRef ref) {
        return Google.unless(
                        Google.NOT_FOUND,
                        "dataproc.clusters.get",
                        () -> google.dataproc().getCluster(ref.project(), ref.region(), ref.name()))
                .map(cluster -> {
                    if (cluster.getClusterUuid().isEmpty()) {
                        throw Fault.ofStatus(0, "dataproc.clusters.get", "the reply was empty");
                    }
                    return cluster;
                });
    }

    @Override
    public Optional<Description> describe(ClusterRef ref) {
        return get(ref).map(cluster -> DataprocDescriptions.describe(ref, cluster, null, Map.of(), List.of()));
    }

    @Override
    public Description inspect(Description found, Interest interest) {
        // The operation is read first: if it has ended, the cluster that is read next shows its result.
        Optional<io.bellows.engine.Cluster.Operation> operation = Optional.empty();
        List<String> notes = new ArrayList<>();
        try {
            operation = Optional.ofNullable(interest.operation()).flatMap(new DataprocOperations(google)::read);
        } catch (Fault unreadable) {
            notes.add("What became of the last operation is not known, because " + unreadable.getMessage());
        }
        Cluster cluster = get(found.ref())
                .filter(now -> now.getClusterUuid().equals(found.id()))
                .orElseThrow(() -> new Fault(Fault.Cause.UNAVAILABLE, found.ref() + " was deleted during the pass"));
        return DataprocDescriptions.describe(found.ref(), cluster, operation.orElse(null), interest.targets(), notes);
    }

    @Override
    public Optional<String> rival(Description cluster) {
        return Optional.empty();
    }

    @Override
    public Receipt resize(Description cluster, Order order) {
        Receipt first = attempt(cluster, order);
        if (first.status() != Receipt.Status.UNKNOWN) {
            return first;
        }
        // The request's id makes a second attempt safe. If that is refused, the first may still have been applied.
        Receipt second = attempt(cluster, order);
        return second.status() == Receipt.Status.ACCEPTED ? second : first;
    }

    private Receipt attempt(Description cluster, Order order) {
        try {
            if (order.cancelsDrain()) {
                return new DataprocOperations(google).cancel(cluster);
            }
            Google.Call<Operation> update =
                    () -> google.dataproc().updateClusterCallable().call(update(cluster.ref(), order));
            return Receipt.accepted(
                    Google.call("dataproc.clusters.update", update).getName());
        } catch (Fault fault) {
            return fault.kind() == Fault.Cause.REJECTED
                            && BUSY.matcher(fault.getMessage()).find()
                    ? Receipt.busy(fault)
                    : Receipt.failed(fault);
        }
    }

    private static UpdateClusterRequest update(ClusterRef ref, Order order) {
        UpdateClusterRequest.Builder request = UpdateClusterRequest.newBuilder()
                .setProjectId(ref.project())
                .setRegion(ref.region())
                .setClusterName(ref.name())
                .setRequestId(order.id());
        ClusterConfig.Builder config = request.getClusterBuilder().getConfigBuilder();
        FieldMask.Builder mask = request.getUpdateMaskBuilder();
        order.targets().forEach((pool, count) -> {
            boolean primary = pool.equals(DataprocDescriptions.PRIMARY);
            (primary ? config.getWorkerConfigBuilder() : config.getSecondaryWorkerConfigBuilder())
                    .setNumInstances(count);
            mask.addPaths(
                    primary ? "config.worker_config.num_instances" : "config.secondary_worker_config.num_instances");
        });
        return request.setGracefulDecommissionTimeout(
                        Durations.fromSeconds(order.drainTimeout().toSeconds()))
                .build();
    }

    Optional<String> nativePolicy(Description cluster) {
        return get(cluster.ref())
                .map(found -> found.getConfig().getAutoscalingConfig().getPolicyUri())
                .filter(uri -> uri.contains("projects/"))
                .map(uri -> Google.call("dataproc.autoscalingPolicies.get", () -> {
                    try (AutoscalingPolicyServiceClient policies = google.openPolicies()) {
                        return JsonFormat.printer()
                                .print(policies.getAutoscalingPolicy(uri.substring(uri.indexOf("projects/"))));
                    }
                }));
    }
}
