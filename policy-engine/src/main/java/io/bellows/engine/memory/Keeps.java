package io.bellows.engine.memory;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import io.bellows.engine.readings.Checks;
import io.bellows.engine.readings.YarnNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The nodes that must stay, by the cloud's ids. */
public record Keeps(Map<String, Keep> byNode) {
    public static final Keeps NONE = new Keeps(Map.of());

    /** How they are stored. Thousands of nodes can stay for one reason, which is then written once. */
    record Group(
            @JsonProperty(required = true) Keep keep,
            @JsonProperty(required = true) List<String> nodes) {
        Group {
            Checks.present(keep, "keep");
            nodes = Checks.list(nodes);
        }
    }

    public Keeps {
        byNode = Collections.unmodifiableMap(new TreeMap<>(byNode));
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Keeps ofGroups(List<Group> groups) {
        Map<String, Keep> byNode = new HashMap<>();
        groups.forEach(group -> group.nodes().forEach(node -> byNode.put(node, group.keep())));
        return new Keeps(byNode);
    }

    @JsonValue
    List<Group> groups() {
        Map<Keep, List<String>> nodes = new LinkedHashMap<>();
        byNode.forEach((node, keep) ->
                nodes.computeIfAbsent(keep, unused -> new ArrayList<>()).add(node));
        return nodes.entrySet().stream()
                .map(group -> new Group(group.getKey(), group.getValue()))
                .toList();
    }

    public Optional<Keep> of(YarnNode node) {
        return Optional.ofNullable(byNode.get(node.id()));
    }

    public List<String> nodesIn(String poolId) {
        return byNode.entrySet().stream()
                .filter(node -> node.getValue().pool().equals(poolId))
                .map(Map.Entry::getKey)
                .toList();
    }

    public List<Keep> in(String poolId) {
        return nodesIn(poolId).stream().map(byNode::get).toList();
    }

    public boolean anyInDoubt() {
        return byNode.values().stream().anyMatch(Keep::inDoubt);
    }

    /** After a look that listed no nodes. */
    public Keeps doubted() {
        Map<String, Keep> next = new HashMap<>(byNode);
        next.replaceAll((node, keep) -> keep.doubted());
        return new Keeps(next);
    }

    /** All of them but their expiries, which every look works out afresh. */
    public List<?> gist() {
        return byNode.entrySet().stream()
                .map(node -> List.of(node.getKey(), node.getValue().withoutExpiry()))
                .toList();
    }
}
