package io.bellows.gcp;

import com.google.cloud.dataproc.v1.AutoscalingPolicyServiceClient;
import com.google.cloud.dataproc.v1.Cluster;
import com.google.cloud.dataproc.v1.ClusterConfig;
import com.google.cloud.dataproc.v1.UpdateClusterRequest;
import com.google.common.collect.Streams;
import com.google.longrunning.Operation;
import com.google.protobuf.FieldMask;
import com.google.protobuf.util.Durations;
import com.google.protobuf.util.JsonFormat;
import io.bellows.core.BadInput;
import io.bellows.core.ClusterRef;
import io.bellows.core.Clusters;
import io.bellows.core.Description;
import io.bellows.core.Fault;
import io.bellows.core.Settings;
import io.bellows.engine.Cloud;
import io.bellows.policy.internal.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Dataproc's clusters. A resize starts an operation and returns; later passes follow it. */
final class DataprocClusters implements Clusters {
    static final String PROJECT = "BELLOWS_GCP_PROJECT";
    static final String REGIONS = "BELLOWS_GCP_REGIONS";

    private static final int NOT_FOUND = 404;
    private static final Pattern BUSY = Pattern.compile("FAILED_PRECONDITION|ABORTED|cannot be modified outside of");

    private final Google google;
    private final Settings settings;

    DataprocClusters(Google google, Settings settings) {
        this.google = google;
        this.settings = settings;
    }

    @Override
    public List<ClusterRef> list() {
        return list(Optional.empty(), Optional.empty());
    }

    /** The labelled clusters of a project and region; the deployment's own, where they are not given. */
    List<ClusterRef> list(Optional<String> project, Optional<String> region) {
        List<String> regions = region.map(List::of).orElse(settings.list(REGIONS));
        String projectId = project.or(() -> settings.get(PROJECT))
                .filter(unused -> !regions.isEmpty())
                .orElseThrow(() -> new BadInput(
                        "which project and region? Name them in the tick, or set " + PROJECT + " and " + REGIONS));
        List<ClusterRef> found = new ArrayList<>();
        for (String name : regions) {
            if (ClusterRef.tryParse("dataproc:" + projectId + "/" + name + "/any")
                    .isEmpty()) {
                throw new BadInput(Text.quote(projectId + "/" + name) + " is not a project and region");
            }
            Google.call("dataproc.clusters.list", () -> {
                google.dataproc()
                        .listClusters(projectId, name, "labels." + Description.POLICY_TAG + " = *")
                        .iterateAll()
                        .forEach(cluster ->
                                found.add(new ClusterRef(Cloud.DATAPROC, projectId, name, cluster.getClusterName())));
                return found;
            });
        }
        return found;
    }

    private Optional<Cluster> get(ClusterRef ref) {
        return Google.unless(
                NOT_FOUND,
                "dataproc.clusters.get",
                () -> google.dataproc().getCluster(ref.project(), ref.region(), ref.name()));
    }

    @Override
    public Optional<Description> describe(ClusterRef ref) {
        return get(ref).map(cluster -> DataprocDescriptions.describe(ref, cluster, null, Map.of()));
    }

    @Override
    public Description inspect(Description found, Interest interest) {
        // The operation is read first: if it has ended, the cluster that is read next shows its result.
        Optional<Operation> operation = Optional.ofNullable(interest.operation())
                .flatMap(name -> Google.unless(
                        NOT_FOUND,
                        "dataproc.operations.get",
                        () -> google.dataproc().getHttpJsonOperationsClient().getOperation(name)));
        Cluster cluster = get(found.ref())
                .filter(now -> now.getClusterUuid().equals(found.id()))
                .orElseThrow(() -> new Fault(Fault.Cause.UNAVAILABLE, found.ref() + " was deleted during the pass"));
        return DataprocDescriptions.describe(
                found.ref(), cluster, operation.map(DataprocClusters::progress).orElse(null), interest.targets());
    }

    static io.bellows.engine.Cluster.Operation progress(Operation operation) {
        return new io.bellows.engine.Cluster.Operation(
                operation.getName(),
                operation.getDone(),
                operation.hasError()
                        ? operation.getError().getMessage() + " (code "
                                + operation.getError().getCode() + ")"
                        : null);
    }

    @Override
    public Optional<String> rival(Description cluster) {
        return Optional.empty();
    }

    @Override
    public Receipt resize(Description cluster, Order order) {
        try {
            return order.cancelsDrain()
                    ? cancel(cluster)
                    : Receipt.accepted(Google.call(
                                    "dataproc.clusters.update",
                                    () -> google.dataproc()
                                            .updateClusterCallable()
                                            .call(update(cluster.ref(), order)))
                            .getName());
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

    /** Cancels the running update: the one that is being followed, or else the one that Dataproc lists as active. */
    private Receipt cancel(Description cluster) {
        Optional<String> running = Optional.ofNullable(cluster.cluster().operation())
                .filter(operation -> !operation.done())
                .map(operation -> operation.id())
                .or(() -> Google.call("dataproc.operations.list", () -> activeOperation(cluster.ref())));
        return running.map(name -> Google.call("dataproc.operations.cancel", () -> {
                    google.dataproc().getHttpJsonOperationsClient().cancelOperation(name);
                    return Receipt.accepted(null);
                }))
                .orElseGet(() -> Receipt.busy(new Fault(Fault.Cause.REJECTED, "the drain has already ended")));
    }

    private Optional<String> activeOperation(ClusterRef ref) {
        String parent = "projects/" + ref.project() + "/regions/" + ref.region() + "/operations";
        String filter = "status.state = ACTIVE AND clusterName = " + ref.name();
        return Streams.stream(google.dataproc()
                        .getHttpJsonOperationsClient()
                        .listOperations(parent, filter)
                        .iterateAll())
                .filter(operation -> !operation.getDone())
                .map(Operation::getName)
                .findFirst();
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
