package io.bellows.policy.read;

import static java.util.stream.Collectors.joining;

import io.bellows.policy.Metric;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Fills {@code ${name}} and CloudFormation's {@code Ref}. Placeholders are masked so that the document parses, and
 * filled afterwards inside the policy alone, so a value can never change the document's structure.
 */
final class Placeholders {
    private static final String NAME = "[A-Za-z_][\\w.:-]*+";
    private static final Pattern WRITTEN = Pattern.compile("\\$?\\$\\{ *+(" + NAME + ") *+}");
    private static final Pattern MASKED = Pattern.compile("\\uE000(" + NAME + ")\\uE001");
    private static final Pattern STRING_COMMENT_OR_BARE = Pattern.compile(
            "\"[^\"\\\\]*+(?:\\\\.[^\"\\\\]*+)*+\"?|//.*+|/\\*(?s:.*?)(?:\\*/|\\z)|" + MASKED.pattern());
    private static final Set<String> FILLED_PER_CLUSTER = Set.of(Metric.CLUSTER_ID, Metric.CLUSTER_NAME);

    private final Map<String, String> variables;
    private final Findings findings;
    private final Map<String, Node> unfilled = new LinkedHashMap<>();

    Placeholders(Map<String, String> variables, Findings findings) {
        this.variables = variables;
        this.findings = findings;
    }

    static String mask(String text) {
        return WRITTEN.matcher(text).replaceAll("\uE000$1\uE001");
    }

    /** Also quotes the placeholders that stand where JSON wants a value. */
    static String maskJson(String text) {
        return STRING_COMMENT_OR_BARE.matcher(mask(text)).replaceAll(match -> match.group(1) == null ? "$0" : "\"$0\"");
    }

    void fill(Node node) {
        if (node.kind() == Node.Kind.SCALAR) {
            node.becomeScalar(expand(node.text(), node));
        } else if (node.children().size() == 1 && node.get("Ref").kind() == Node.Kind.SCALAR) {
            node.becomeScalar(valueOf(node.get("Ref").text(), node));
        } else if (node.children().size() == 1 && node.get("Fn::Sub").kind() == Node.Kind.SCALAR) {
            node.becomeScalar(expand(node.get("Fn::Sub").text().replace("${!", "${"), node));
        } else if (node.children().size() == 1
                && node.children().iterator().next().key().startsWith("Fn::")) {
            findings.error(
                    node,
                    "unsupported-function",
                    node.children().iterator().next().key() + " cannot be worked out here",
                    "Write the value, or use Ref");
        } else {
            node.children().forEach(this::fill);
        }
    }

    /** The node's text, if it can be filled. For a wrapper's fields, where a gap is no fault. */
    Optional<String> tryFill(Node node) {
        Placeholders trial = new Placeholders(variables, new Findings(""));
        trial.fill(node);
        return Optional.of(node.text()).filter(text -> !text.isEmpty() && trial.unfilled.isEmpty());
    }

    void reportUnfilled() {
        if (!unfilled.isEmpty()) {
            String flags = unfilled.keySet().stream()
                    .map(name -> "--var " + name + "=VALUE")
                    .collect(joining(" "));
            findings.error(
                    unfilled.values().iterator().next().line(),
                    "unfilled-placeholder",
                    "no value for " + String.join(", ", unfilled.keySet()),
                    "Pass " + flags + ", or fill the template before storing it");
        }
    }

    private String expand(String text, Node at) {
        return MASKED.matcher(text).replaceAll(match -> Matcher.quoteReplacement(valueOf(match.group(1), at)));
    }

    private String valueOf(String name, Node at) {
        String written = "${" + name + "}";
        Optional<String> perCluster =
                FILLED_PER_CLUSTER.stream().filter(written::equalsIgnoreCase).findFirst();
        if (perCluster.isPresent()) {
            return perCluster.get();
        }
        // A reference to the template's own cluster is the id of whichever cluster the policy scales.
        Stream<Node> types =
                at.lineage().map(node -> node.get("Resources").get(name).get("Type"));
        if (!variables.containsKey(name) && types.anyMatch(type -> type.text().equals("AWS::EMR::Cluster"))) {
            return Metric.CLUSTER_ID;
        }
        Optional<String> value = Optional.ofNullable(
                        variables.getOrDefault(name, variables.get(name.replaceFirst("^var\\.", ""))))
                .or(() -> at.lineage()
                        .map(node -> node.get("Parameters").get(name).get("Default"))
                        .filter(Node::present)
                        .map(Node::text)
                        .findFirst());
        if (value.isEmpty()) {
            unfilled.putIfAbsent(name, at);
            findings.excuse(at);
        }
        return value.orElse(written);
    }
}
