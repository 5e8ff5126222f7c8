package io.bellows.engine;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.bellows.engine.readings.Checks;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to do, and why. Logs, the command line and the simulator all show this one record.
 *
 * @param targets the new absolute size of each pool that changes
 * @param nodes for each shrinking pool that lets Bellows choose, the nodes to remove and to keep
 * @param nextActionAt when what holds the cluster now runs out, if that is known
 * @param conditions what is wrong with the cluster now, such as {@code blind} or {@code stuck}
 */
@RecordBuilder
public record Decision(
        Instant time,
        String cluster,
        Action action,
        Reason reason,
        Map<String, Integer> targets,
        @Nullable Long gracefulDecommissionTimeoutSeconds,
        String explanation,
        @Nullable Instant nextActionAt,
        @Nullable Sizes sizes,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, NodeChoice> nodes,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Step> steps,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> notes,
        List<String> conditions)
        implements DecisionBuilder.With {
    /** The totals of the managed pools. {@code wanted} is what Bellows would ask for if it were free to act. Where it only watches, that is the size which the work needs. {@code waiting} counts the containers that wait for a node, if that is known. */
    public record Sizes(
            int requested,
            int running,
            int wanted,
            int min,
            int max,
            boolean stuck,
            @Nullable Long waiting) {}

    /** One stage's effect on the size. */
    public record Step(String stage, int before, int after, String detail) {}

    /** Machines by the cloud's ids. */
    public record NodeChoice(List<String> remove, List<String> protect) {
        public static final NodeChoice NONE = new NodeChoice(List.of(), List.of());
    }

    public Decision {
        targets = Collections.unmodifiableMap(new LinkedHashMap<>(requireNonNullElse(targets, Map.of())));
        nodes = Collections.unmodifiableMap(new LinkedHashMap<>(requireNonNullElse(nodes, Map.of())));
        steps = Checks.list(steps);
        notes = Checks.list(notes);
        conditions = Checks.list(conditions);
    }

    /** A hold that was settled without the engine. */
    public static Decision hold(Instant time, String cluster, Reason reason, String explanation) {
        return DecisionBuilder.builder()
                .time(time)
                .cluster(cluster)
                .action(Action.HOLD)
                .reason(reason)
                .explanation(explanation)
                .build();
    }

    public boolean acts() {
        return action != Action.HOLD;
    }

    public Decision noting(String note) {
        return withNotes(Stream.concat(notes.stream(), Stream.of(note)).toList());
    }
}
