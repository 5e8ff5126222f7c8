package io.bellows.engine.protection;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.bellows.engine.memory.Keep;
import io.bellows.engine.memory.Keeps;
import io.bellows.engine.readings.YarnNode;
import io.bellows.policy.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells a person why nodes stay, for whom, and until when. */
public final class KeepWords {
    private KeepWords() {}

    /**
     * For example "8 hold 41 GB of data that application_1_0007 may still read, until 09:11 at the earliest". The nodes of
     * each kind get one such clause.
     */
    public static String of(List<YarnNode> nodes, Keeps keeps) {
        Map<Keep.Kind, List<YarnNode>> alike = new EnumMap<>(Keep.Kind.class);
        List<YarnNode> doubted = new ArrayList<>();
        for (YarnNode node : nodes) {
            Keep keep = keeps.of(node).orElseThrow();
            (keep.inDoubt() ? doubted : alike.computeIfAbsent(keep.why(), unused -> new ArrayList<>())).add(node);
        }
        return Stream.concat(alike.values().stream(), Stream.of(doubted))
                .filter(group -> !group.isEmpty())
                .map(group -> clause(group, keeps))
                .collect(joining("; "));
    }

    private static String clause(List<YarnNode> nodes, Keeps keeps) {
        List<Keep> reasons =
                nodes.stream().flatMap(node -> keeps.of(node).stream()).toList();
        String owner = owners(reasons);
        String until = firstExpiry(reasons)
                .map(time -> ", until " + time + " at the earliest")
                .orElse("");
        String s = nodes.size() == 1 ? "s" : "";
        if (reasons.get(0).inDoubt()) {
            return nodes.size() + " may be needed by " + owner + ", which has not said, until it answers or ends";
        }
        return nodes.size()
                + switch (reasons.get(0).why()) {
                    case MASTER -> " host" + s + " the application master of " + owner + ", until it ends";
                    case STEADY ->
                        " carr" + (s.isEmpty() ? "y" : "ies") + " the steady load of " + owner
                                + ", until it lets go or ends";
                    case DATA ->
                        " hold" + s + " " + size(nodes) + " of shuffle or cached data that " + owner + " may still read"
                                + until;
                    case TASKS -> " run" + s + " tasks of " + owner + ", until those end";
                    case LIKELY_DATA ->
                        " may hold shuffle data of " + owner + until + ", unless it ends or goes idle sooner";
                };
    }

    /** The first few, by name. */
    public static String owners(List<Keep> keeps) {
        List<String> owners =
                keeps.stream().map(Keep::owner).distinct().sorted().toList();
        return owners.stream().limit(3).collect(joining(" and ")) + (owners.size() > 3 ? " and others" : "");
    }

    static Optional<Instant> firstExpiry(List<Keep> keeps) {
        return keeps.stream()
                .flatMap(keep -> Stream.ofNullable(keep.keepUntil()))
                .min(Comparator.naturalOrder());
    }

    private static String size(List<YarnNode> nodes) {
        double megabytes = nodes.stream()
                .mapToDouble(node -> requireNonNullElse(node.shuffleMb(), 0.0))
                .sum();
        return megabytes >= 1024
                ? Text.number(Math.round(megabytes / 102.4) / 10.0) + " GB"
                : Text.number(Math.ceil(megabytes)) + " MB";
    }
}
