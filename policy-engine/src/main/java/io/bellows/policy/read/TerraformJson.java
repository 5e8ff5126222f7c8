package io.bellows.policy.read;

import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Takes the policies out of what {@code terraform show -json} prints, for a state or for a plan, and out of a state file. */
final class TerraformJson {
    private TerraformJson() {}

    static boolean recognises(Node document) {
        return document.has("planned_values") || document.get("values").has("root_module") || isStateFile(document);
    }

    private static boolean isStateFile(Node document) {
        return document.has("terraform_version") && document.has("resources");
    }

    /** A document for each resource that holds a policy. The output repeats them elsewhere, which is passed over. */
    static List<Node> policies(Node document, Findings findings) {
        return resources(document)
                .flatMap(resource -> (isStateFile(document)
                                ? resource.get("instances").items().stream().map(instance -> instance.get("attributes"))
                                : Stream.of(resource.get("values")))
                        .flatMap(values -> policies(resource.get("type").text(), values, findings)))
                .toList();
    }

    /** The addresses of the resources that hold a policy, for a message. */
    static List<String> addresses(Node document) {
        return resources(document)
                .filter(resource -> resource.get("type").text().endsWith("scaling_policy"))
                .map(resource -> resource.has("address")
                        ? resource.get("address").text()
                        : resource.get("type").text() + "."
                                + resource.get("name").text())
                .toList();
    }

    private static Stream<Node> resources(Node document) {
        return inModule(
                        isStateFile(document)
                                ? document
                                : document.get(document.has("planned_values") ? "planned_values" : "values")
                                        .get("root_module"))
                .filter(resource -> !resource.get("mode").text().equals("data"));
    }

    private static Stream<Node> inModule(Node module) {
        return Stream.concat(
                module.get("resources").items().stream(),
                module.get("child_modules").items().stream().flatMap(TerraformJson::inModule));
    }

    private static Stream<Node> policies(String type, Node values, Findings findings) {
        return switch (type) {
            case "google_dataproc_autoscaling_policy" ->
                Stream.of(blocks(values, "worker_config", "secondary_worker_config", "basic_algorithm"));
            case "aws_emr_managed_scaling_policy" ->
                Stream.of(blocks(values, "compute_limits", "scaling_strategy", "utilization_performance_index"));
            case "aws_emr_instance_group" -> group(values, "TASK", findings);
            case "aws_emr_cluster" ->
                values.get("core_instance_group").items().stream().flatMap(core -> group(core, "CORE", findings));
            default -> Stream.empty();
        };
    }

    private static Node blocks(Node values, String... keys) {
        Node policy = new Node(null, "", values.line(), Node.Kind.MAP);
        Arrays.stream(keys).forEach(key -> copy(values.get(key), policy, key));
        return policy;
    }

    /** Terraform prints a block as a list of one, and an argument that was left out as null, empty or zero. */
    private static void copy(Node source, Node parent, String key) {
        Node value = source.items().isEmpty() ? source : source.items().get(0);
        boolean unset = value.kind() != Node.Kind.MAP
                && (value.text().isEmpty()
                        || (value.text().matches("0|-1") && key.matches("maximum_(core|ondemand)_.*|utilization_.*")));
        if (!unset) {
            Node copy = value.copyUnder(parent, key);
            value.children().forEach(child -> copy(child, copy, child.key()));
        }
    }

    /** A group's policy is JSON inside a string. */
    private static Stream<Node> group(Node values, String role, Findings findings) {
        Node group = blocks(values);
        Node type = new Node(group, "InstanceGroupType", values.line(), Node.Kind.SCALAR);
        type.becomeScalar(role);
        type.attach();
        copy(values.get("name"), group, "Name");
        Documents.parse(values.get("autoscaling_policy").text(), findings)
                .forEach(policy -> policy.respelled(group, "AutoScalingPolicy", UnaryOperator.identity()));
        return Stream.of(group);
    }
}
