package io.bellows.policy.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.bellows.policy.Policy;
import io.bellows.policy.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a policy in any supported format from any document that holds one. */
public final class PolicyReader {
    /** The largest document that is read. Callers need fetch only one byte more. */
    public static final int LARGEST_BYTES = 1024 * 1024;

    private static final List<Format> FORMATS =
            List.of(EmrRulesFormat.FORMAT, EmrManagedFormat.FORMAT, DataprocFormat.FORMAT, BellowsFormat.FORMAT);
    private static final Set<String> WRAPPERS_OWN_KEYS = Set.of(
            "Name", "Description", "Status", "Market", "id", "name", "labels", "location", "project", "projectRef");

    private PolicyReader() {}

    public static Reading read(String file, String text) {
        return read(file, text.getBytes(UTF_8), Map.of());
    }

    /**
     * Never throws for bad input: every fault is a finding.
     *
     * @param file the name by which findings call the document
     * @param variables values for placeholders and CloudFormation parameters
     */
    public static Reading read(String file, byte[] content, Map<String, String> variables) {
        Findings findings = new Findings(file);
        if (content.length > LARGEST_BYTES) {
            findings.error(1, "too-large", "the document is larger than 1 MB", "Put the policy in a file of its own");
            return findings.reading("unknown", Optional.empty());
        }
        Map<Format, List<Node>> found = new LinkedHashMap<>();
        String text = Text.decode(content);
        List<Node> documents = Documents.parse(text, findings);
        documents.stream()
                .flatMap(document -> TerraformJson.recognises(document)
                        ? TerraformJson.policies(document, findings).stream()
                        : Stream.of(document))
                .forEach(document -> searchInAnySpelling(document, found));
        if (found.isEmpty()) {
            if (findings.errorCount() == 0 && !OtherLanguages.explain(text, findings)) {
                findings.error(
                        1,
                        "no-policy",
                        "the document holds no scaling policy",
                        "Start from 'version: 1', 'max: 10' and 'demand: balanced', or use an EMR or Dataproc policy");
            }
            return findings.reading("unknown", Optional.empty());
        }
        Format format = found.keySet().iterator().next();
        List<Node> nodes = requireNonNull(found.get(format));
        if (found.size() > 1 || (nodes.size() > 1 && !format.equals(EmrRulesFormat.FORMAT))) {
            List<Integer> lines = found.values().stream()
                    .flatMap(List::stream)
                    .map(Node::line)
                    .sorted()
                    .limit(10)
                    .toList();
            List<String> resources = documents.stream()
                    .filter(TerraformJson::recognises)
                    .flatMap(document -> TerraformJson.addresses(document).stream())
                    .limit(10)
                    .map(Text::quote)
                    .toList();
            findings.error(
                    lines.get(1),
                    "several-policies",
                    "the document holds separate policies, "
                            + (resources.isEmpty()
                                    ? "on lines " + lines
                                    : "in Terraform's resources " + String.join(", ", resources)),
                    resources.isEmpty()
                            ? "Keep one in each file"
                            : "Keep one of those resources in the file, or pass the cluster's name to 'bellows import'");
            return findings.reading(format.name(), Optional.empty());
        }
        return findings.reading(
                format.name(), Optional.of(read(format, nodes, new Placeholders(variables, findings), findings)));
    }

    private static void searchInAnySpelling(Node document, Map<Format, List<Node>> found) {
        // In snake case, EMR's policy has 'rules' as Bellows' own has.
        boolean any = !document.has("constraints") && search(document, FORMATS, found);
        for (Format format : FORMATS) {
            any = any || search(document.respelled(null, "", format.outline().fromSnakeCase()), List.of(format), found);
        }
    }

    /** Walks the whole document, so that no wrapper needs a reader of its own. False if it holds no policy. */
    private static boolean search(Node node, List<Format> formats, Map<Format, List<Node>> found) {
        Optional<Format> format =
                formats.stream().filter(each -> each.recognises().test(node)).findFirst();
        format.ifPresent(
                its -> found.computeIfAbsent(its, unused -> new ArrayList<>()).add(node));
        if (format.isPresent()) {
            return true;
        }
        // The other sections of a CloudFormation template may have the same names as a policy's keys.
        boolean template = node.get("Resources").children().stream().anyMatch(resource -> resource.has("Type"));
        boolean any = false;
        for (Node child : template ? List.of(node.get("Resources")) : node.children()) {
            any |= search(child, formats, found);
        }
        return any;
    }

    private static Policy read(Format format, List<Node> nodes, Placeholders placeholders, Findings findings) {
        for (Node node : nodes) {
            placeholders.fill(node);
            format.outline().check(node, findings);
            reportKeysLeftOutside(format, node, findings);
        }
        placeholders.reportUnfilled();
        Policy policy = format.reader().read(nodes, placeholders, findings);
        new Review(findings, nodes.get(0), policy).run();
        return policy;
    }

    /** A key that slipped one level up lands in the wrapper, where nothing else would notice it. */
    private static void reportKeysLeftOutside(Format format, Node policy, Findings findings) {
        for (Node beside : policy.parent().map(Node::children).orElse(List.of())) {
            Optional<String> home = format.outline().homeOf(beside.key());
            if (home.isPresent() && !WRAPPERS_OWN_KEYS.contains(beside.key())) {
                String fix = "Move it into " + policy.key() + ", to " + home.get();
                findings.error(beside, "misplaced-key", Text.quote(beside.key()) + " stands outside the policy", fix);
            }
        }
    }
}
