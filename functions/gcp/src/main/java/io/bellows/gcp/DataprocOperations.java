package io.bellows.gcp;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import java.util.Map;
import java.util.Optional;

/** Follows and cancels Dataproc's long-running updates. */
record DataprocOperations(Google google) {
    /** Nothing if Dataproc no longer knows it. */
    Optional<io.bellows.engine.Cluster.Operation> read(String name) {
        return Google.unless(
                        Google.NOT_FOUND,
                        "dataproc.operations.get",
                        () -> google.json("dataproc", "/v1/" + name, Map.of()))
                .map(DataprocOperations::progress);
    }

    static io.bellows.engine.Cluster.Operation progress(JsonNode operation) {
        JsonNode error = operation.path("error");
        return new io.bellows.engine.Cluster.Operation(
                operation.path("name").asText(),
                operation.path("done").asBoolean(),
                error.isObject() ? error.path("message").asText() + " (code " + error.path("code") + ")" : null);
    }

    /** Cancels the running update: the one that is being followed, or else the one that Dataproc lists as active. */
    Clusters.Receipt cancel(Description cluster) {
        return Optional.ofNullable(cluster.cluster().operation())
                .filter(operation -> !operation.done())
                .map(operation -> operation.id())
                .or(() -> activeUpdate(cluster))
                .map(name -> Google.call("dataproc.operations.cancel", () -> {
                    google.dataproc().getHttpJsonOperationsClient().cancelOperation(name);
                    return Clusters.Receipt.accepted(null);
                }))
                .orElseGet(() -> Clusters.Receipt.busy(new Fault(Fault.Cause.REJECTED, "the drain has already ended")));
    }

    /** The list may also hold a diagnosis, or an operation on an earlier cluster of the same name. */
    private Optional<String> activeUpdate(Description cluster) {
        ClusterRef ref = cluster.ref();
        String resource = "/v1/projects/" + ref.project() + "/regions/" + ref.region() + "/operations";
        Map<String, String> query = Map.of("filter", "status.state = ACTIVE AND clusterName = " + ref.name());
        return Google.call("dataproc.operations.list", () -> google.json("dataproc", resource, query))
                .path("operations")
                .valueStream()
                .filter(operation -> !operation.path("done").asBoolean()
                        && operation.at("/metadata/clusterUuid").asText().equals(cluster.id())
                        && operation.at("/metadata/operationType").asText().startsWith("UPDATE"))
                .map(operation -> operation.path("name").asText())
                .findFirst();
    }
}
