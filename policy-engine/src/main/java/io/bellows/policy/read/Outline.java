package io.bellows.policy.read;

import static java.util.Objects.requireNonNull;

import io.bellows.policy.Text;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;

/**
 * The keys that a format allows, as paths such as {@code rules[].when.metric}. A path that ends in {@code .*} may hold
 * anything. Holding a document against the outline finds unknown, misspelt and misplaced keys for every format alike.
 */
final class Outline {
    static final String REPEATED = " (again)";

    private final Map<String, Node.Kind> kinds = new LinkedHashMap<>();
    private final Set<String> free = new HashSet<>();

    /** Each argument is a prefix and the keys under it: {@code "Constraints: MinCapacity MaxCapacity"}. */
    Outline(String... groups) {
        kinds.put("", Node.Kind.MAP);
        for (String group : groups) {
            String prefix = group.substring(0, group.indexOf(':'));
            for (int end = 1; end <= prefix.length(); end++) {
                if (end == prefix.length() || prefix.charAt(end) == '.') {
                    kinds.put(prefix.substring(0, end), Node.Kind.MAP);
                } else if (prefix.charAt(end) == '[') {
                    kinds.put(prefix.substring(0, end), Node.Kind.LIST);
                }
            }
            Pattern.compile(" ")
                    .splitAsStream(group.substring(prefix.length() + 2))
                    .forEach(key -> {
                        String path = join(prefix, key.replace(".*", ""));
                        kinds.put(path, key.endsWith(".*") ? Node.Kind.MAP : Node.Kind.SCALAR);
                        if (key.endsWith(".*")) {
                            free.add(path);
                        } else if (key.endsWith("[]")) {
                            kinds.put(path.replaceFirst("..$", ""), Node.Kind.LIST);
                        }
                    });
        }
    }

    Set<String> paths() {
        return kinds.keySet();
    }

    /** Turns a key in snake case, as Terraform and Google's Python client write it, into the format's own. */
    UnaryOperator<String> fromSnakeCase() {
        Map<String, String> spellings = new HashMap<>();
        kinds.keySet().forEach(path -> spellings.put(Values.fold(leaf(path)), leaf(path)));
        return key -> key.matches("[a-z_]+") ? spellings.getOrDefault(Values.fold(key), key) : key;
    }

    void check(Node policy, Findings findings) {
        check(policy, "", findings);
    }

    private void check(Node node, String path, Findings findings) {
        Node.Kind expected = requireNonNull(kinds.get(path));
        if (!node.present()) {
            if (expected == Node.Kind.SCALAR && !node.key().equalsIgnoreCase("description")) {
                findings.error(node, "empty-value", "the key has no value", "Give it one, or remove it");
            }
        } else if (node.kind() != expected) {
            findings.error(
                    node,
                    "wrong-type",
                    "found " + describe(node.kind()) + " where " + describe(expected) + " belongs",
                    expected == Node.Kind.LIST
                            ? "Put it in a list: [ ... ] in JSON, or a leading '- ' in YAML"
                            : "Write " + describe(expected));
        } else if (!free.contains(path)) {
            for (Node child : node.children()) {
                String childPath = expected == Node.Kind.LIST ? path + "[]" : join(path, child.key());
                if (kinds.containsKey(childPath)
                        && !childPath.isEmpty()
                        && (expected == Node.Kind.LIST || child.key().matches("\\w+"))) {
                    check(child, childPath, findings);
                } else {
                    stranger(child, path, findings);
                }
            }
        }
    }

    private void stranger(Node node, String under, Findings findings) {
        String key = Text.quote(node.key().replace(REPEATED, ""));
        List<String> siblings = kinds.keySet().stream()
                .filter(path -> !path.isEmpty()
                        && !path.endsWith("]")
                        && join(under, leaf(path)).equals(path))
                .map(Outline::leaf)
                .toList();
        Optional<String> meant = nearest(node.key(), siblings, 2);
        if (node.key().endsWith(REPEATED)) {
            findings.error(node, "duplicate-key", key + " is given twice", "Keep one");
        } else if (homeOf(node.key()).isPresent()) {
            findings.error(
                    node,
                    "misplaced-key",
                    key + " does not belong here",
                    "Move it to " + homeOf(node.key()).get());
        } else {
            findings.error(
                    node,
                    "unknown-key",
                    "unknown key " + key,
                    meant.map(name -> "Write '" + name + "'").orElse("Use one of " + String.join(", ", siblings)));
            meant.flatMap(name -> node.parent().map(parent -> parent.get(name)))
                    .filter(twin -> !twin.present())
                    .ifPresent(findings::excuse);
        }
    }

    /** Where a key of this name belongs, if the format has one. */
    Optional<String> homeOf(String key) {
        List<String> homes = kinds.keySet().stream()
                .filter(path -> !path.isEmpty() && leaf(path).equals(key))
                .map(path -> path.contains(".") ? path : path + " at the top of the policy")
                .toList();
        return homes.isEmpty() ? Optional.empty() : Optional.of(String.join(" or ", homes));
    }

    /** The candidate nearest to a word, ignoring case and separators. */
    static Optional<String> nearest(String word, Collection<String> candidates, int mostEdits) {
        LevenshteinDistance distance = new LevenshteinDistance(mostEdits);
        ToIntFunction<String> edits = candidate -> distance.apply(Values.fold(word), Values.fold(candidate));
        return candidates.stream()
                .filter(candidate -> edits.applyAsInt(candidate) >= 0)
                .min(Comparator.comparingInt(edits));
    }

    private static String join(String prefix, String key) {
        return prefix.isEmpty() ? key : prefix + "." + key;
    }

    private static String leaf(String path) {
        return path.substring(path.lastIndexOf('.') + 1);
    }

    private static String describe(Node.Kind kind) {
        return switch (kind) {
            case MAP -> "a set of keys";
            case LIST -> "a list";
            case SCALAR, ABSENT -> "a single value";
        };
    }
}
