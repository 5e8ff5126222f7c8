package io.bellows.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.json.Json;
import io.bellows.engine.Cloud;
import java.util.List;
import java.util.stream.Stream;

/** EMR's JSON protocol. Lists come in small pages, so that a client that does not page is found out. */
record EmrService(Sandbox sandbox) {
    static final String INVALID = "InvalidRequestException";
    static final String VALIDATION = "ValidationException";
    private static final int POOLS_A_PAGE = 5;
    private static final int ITEMS_A_PAGE = 50;
    private static final int MOST_INSTANCES = 2000;

    JsonNode serve(String operation, JsonNode request) {
        if (operation.equals("ListClusters")) {
            return listClusters(request);
        }
        String id = request.path(operation.endsWith("Tags") ? "ResourceId" : "ClusterId")
                .asText();
        Hosted cluster = sandbox.find(Cloud.EMR, id)
                .orElseThrow(() -> new Refusal(400, INVALID, "Cluster id '" + id + "' is not valid."));
        requireSuited(operation, cluster);
        return switch (operation) {
            case "DescribeCluster" -> Json.object().set("Cluster", EmrShapes.describe(cluster));
            case "ListInstanceGroups" -> page("InstanceGroups", EmrShapes.groups(cluster), request, POOLS_A_PAGE);
            case "ListInstanceFleets" -> page("InstanceFleets", EmrShapes.fleets(cluster), request, POOLS_A_PAGE);
            case "ListInstances" -> listInstances(cluster, request);
            case "GetManagedScalingPolicy" ->
                cluster.nativePolicy != null && cluster.nativePolicy.has("ComputeLimits")
                        ? Json.object().set("ManagedScalingPolicy", cluster.nativePolicy)
                        : Json.object();
            case "ModifyInstanceGroups" -> EmrResizes.ofGroups(cluster, request.path("InstanceGroups"));
            case "ModifyInstanceFleet" -> EmrResizes.ofFleet(cluster, request.path("InstanceFleet"));
            case "AddTags" -> {
                request.path("Tags")
                        .forEach(tag -> cluster.model.withTag(
                                tag.path("Key").asText(), tag.path("Value").asText()));
                yield Json.object();
            }
            default -> throw new Refusal(400, "UnknownOperationException", operation);
        };
    }

    private JsonNode listClusters(JsonNode request) {
        List<String> states = request.path("ClusterStates")
                .valueStream()
                .map(JsonNode::asText)
                .toList();
        Stream<Hosted> matching =
                sandbox.all(Cloud.EMR).filter(cluster -> states.isEmpty() || states.contains(cluster.state));
        return page("Clusters", matching.map(EmrShapes::summary), request, ITEMS_A_PAGE);
    }

    private static JsonNode listInstances(Hosted cluster, JsonNode request) {
        String group = request.path("InstanceGroupId")
                .asText(request.path("InstanceFleetId").asText());
        if (group.isEmpty() && !request.has("InstanceStates")) {
            return page("Instances", EmrShapes.allInstances(cluster).limit(MOST_INSTANCES), request, MOST_INSTANCES);
        }
        Stream<ObjectNode> live = cluster.model.pools().stream()
                .filter(pool -> group.isEmpty() || pool.group().equals(group))
                .flatMap(pool -> pool.joined().stream().map(worker -> EmrShapes.instance(cluster, pool, worker)));
        return page("Instances", live, request, ITEMS_A_PAGE);
    }

    private static void requireSuited(String operation, Hosted cluster) {
        Refusal.unless(
                !operation.contains("Group") || !cluster.usesFleets(),
                INVALID,
                "API_DOES_NOT_SUPPORT_INSTANCE_FLEET_CLUSTERS");
        Refusal.unless(
                !operation.contains("Fleet") || cluster.usesFleets(), INVALID, "The cluster has instance groups.");
        Refusal.unless(
                !operation.startsWith("Modify") || cluster.state.matches("RUNNING|WAITING"),
                VALIDATION,
                "The cluster is not running or waiting.");
    }

    private static JsonNode page(String name, Stream<ObjectNode> items, JsonNode request, int size) {
        int from = request.path("Marker").asInt();
        List<ObjectNode> rest = items.skip(from).limit(size + 1L).toList();
        ObjectNode page = Json.object();
        page.putArray(name).addAll(rest.subList(0, Math.min(size, rest.size())));
        return rest.size() > size ? page.put("Marker", String.valueOf(from + size)) : page;
    }
}
