package io.bellows.policy.read;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A value in a JSON or YAML document that knows where it stands. Asking for a missing key gives an absent node. */
final class Node {
    enum Kind {
        MAP,
        LIST,
        SCALAR,
        ABSENT
    }

    private final @Nullable Node parent;
    private final String key;
    private final int line;
    private final Map<String, Node> children = new LinkedHashMap<>();
    private Kind kind;
    private String text = "";

    Node(@Nullable Node parent, String key, int line, Kind kind) {
        this.parent = parent;
        this.key = key;
        this.line = line;
        this.kind = kind;
    }

    /** Adds this node to its parent; false if the parent already has its key. */
    boolean attach() {
        return parent == null || parent.children.putIfAbsent(key, this) == null;
    }

    void becomeScalar(String value) {
        kind = Kind.SCALAR;
        text = value;
        children.clear();
    }

    /** A copy of this node without its children. */
    Node copyUnder(@Nullable Node newParent, String newKey) {
        Node copy = new Node(newParent, newKey, line, kind);
        copy.text = text;
        copy.attach();
        return copy;
    }

    /** A copy of this node and all below it, with their keys spelt anew. */
    Node respelled(@Nullable Node newParent, String newKey, UnaryOperator<String> spelling) {
        Node copy = copyUnder(newParent, newKey);
        children.forEach((name, child) -> child.respelled(copy, spelling.apply(name), spelling));
        return copy;
    }

    Node get(String name) {
        Node child = children.get(name);
        return child != null ? child : new Node(this, name, line, Kind.ABSENT);
    }

    boolean has(String name) {
        return children.containsKey(name);
    }

    boolean present() {
        return kind != Kind.ABSENT;
    }

    Kind kind() {
        return kind;
    }

    String key() {
        return key;
    }

    int line() {
        return line;
    }

    String text() {
        return text;
    }

    Collection<Node> children() {
        return children.values();
    }

    /** The maps in this list. Anything else is the outline's to report. */
    List<Node> items() {
        return kind == Kind.LIST
                ? children().stream().filter(item -> item.kind == Kind.MAP).toList()
                : List.of();
    }

    Optional<Node> parent() {
        return Optional.ofNullable(parent);
    }

    /** This node and all that enclose it, innermost first. */
    Stream<Node> lineage() {
        return Stream.concat(Stream.of(this), parent().stream().flatMap(Node::lineage));
    }

    String path() {
        if (parent == null) {
            return "";
        }
        String above = parent.path();
        return parent.kind == Kind.LIST ? above + "[" + key + "]" : above.isEmpty() ? key : above + "." + key;
    }
}
