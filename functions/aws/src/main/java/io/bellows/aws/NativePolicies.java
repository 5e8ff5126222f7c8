package io.bellows.aws;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.cloud.Description;
import io.bellows.core.json.Json;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import software.amazon.awssdk.core.SdkPojo;
import software.amazon.awssdk.services.emr.model.InstanceGroup;
import software.amazon.awssdk.services.emr.model.ManagedScalingPolicy;

/** Reads the policies of EMR's own two scalers. */
record NativePolicies(Aws aws) {
    /** AWS does not document how a release without managed scaling words its refusal. */
    private static final Pattern ANY_REASON = Pattern.compile("");

    Optional<ManagedScalingPolicy> managed(Description cluster) {
        return EmrClusters.ask(
                        aws,
                        "GetManagedScalingPolicy",
                        ANY_REASON,
                        emr -> emr.getManagedScalingPolicy(request -> request.clusterId(cluster.id())))
                .map(reply -> reply.managedScalingPolicy())
                .filter(policy -> policy.computeLimits() != null);
    }

    /** Whichever is attached, as a document that the policy reader takes. */
    Optional<String> document(Description cluster) {
        return managed(cluster)
                .map(NativePolicies::tree)
                .or(() -> ofGroups(cluster))
                .map(JsonNode::toPrettyString);
    }

    private Optional<JsonNode> ofGroups(Description cluster) {
        List<InstanceGroup> groups =
                EmrClusters.usesFleets(cluster) ? List.of() : new InstanceGroups(aws).list(cluster.id());
        List<InstanceGroup> scaled =
                groups.stream().filter(InstanceGroups::scalesItself).toList();
        return scaled.isEmpty()
                ? Optional.empty()
                : Optional.of(Json.object().put("Id", cluster.id()).set("InstanceGroups", tree(scaled)));
    }

    /** An SDK object as the API's own JSON. */
    private static JsonNode tree(Object value) {
        if (value instanceof SdkPojo pojo) {
            ObjectNode object = Json.object();
            pojo.sdkFields()
                    .forEach(field -> Optional.ofNullable(field.getValueOrDefault(pojo))
                            .ifPresent(member -> object.set(field.memberName(), tree(member))));
            return object;
        }
        return value instanceof List<?> list
                ? JsonNodeFactory.instance
                        .arrayNode()
                        .addAll(list.stream().map(NativePolicies::tree).toList())
                : Json.MAPPER.valueToTree(value);
    }
}
