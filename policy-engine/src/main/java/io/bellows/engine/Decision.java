package io.bellows.engine;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.bellows.engine.internal.Checks;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What to do, and why. Logs, the command line and the simulator all show this one record.
 *
 * @param targets the new absolute size of each pool that changes
 * @param nodes for each shrinking pool that lets Bellows choose, the nodes to remove and to keep
 * @param nextActionAt when what holds the cluster now runs out, if that is known
 * @param conditions what is wrong with the cluster now, such as {@code blind} or {@code stuck}
 */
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
        List<String> conditions) {
    /** The totals of the managed pools. {@code wanted} is what Bellows would ask for if it were free to act. */
    public record Sizes(int requested, int running, int wanted, int min, int max, boolean stuck) {}

    /** One stage's effect on the size. */
    public record Step(String stage, int before, int after, String detail) {}

    /** Machines by the cloud's ids. */
    public record NodeChoice(List<String> remove, List<String> protect) {}

    public Decision {
        targets = Collections.unmodifiableMap(new LinkedHashMap<>(requireNonNullElse(targets, Map.of())));
        nodes = Collections.unmodifiableMap(new LinkedHashMap<>(requireNonNullElse(nodes, Map.of())));
        steps = Checks.list(steps);
        notes = Checks.list(notes);
        conditions = Checks.list(conditions);
    }

    /** A decision on a cluster with which nothing is wrong. */
    public Decision(
            Instant time,
            String cluster,
            Action action,
            Reason reason,
            Map<String, Integer> targets,
            @Nullable Long gracefulDecommissionTimeoutSeconds,
            String explanation,
            @Nullable Instant nextActionAt,
            @Nullable Sizes sizes,
            Map<String, NodeChoice> nodes,
            List<Step> steps,
            List<String> notes) {
        this(
                time,
                cluster,
                action,
                reason,
                targets,
                gracefulDecommissionTimeoutSeconds,
                explanation,
                nextActionAt,
                sizes,
                nodes,
                steps,
                notes,
                List.of());
    }

    /** A hold that was settled without the engine. */
    public static Decision hold(Instant time, String cluster, Reason reason, String explanation) {
        return new Decision(
                time,
                cluster,
                Action.HOLD,
                reason,
                Map.of(),
                null,
                explanation,
                null,
                null,
                Map.of(),
                List.of(),
                List.of());
    }

    public boolean acts() {
        return action != Action.HOLD;
    }
}
