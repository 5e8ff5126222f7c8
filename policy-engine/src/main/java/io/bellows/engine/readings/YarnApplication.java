package io.bellows.engine.readings;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An application that YARN is running, or has accepted.
 *
 * @param type YARN's name for its kind, such as {@code SPARK} or {@code Apache Flink}
 * @param containers how many it holds, its master's too
 * @param memoryMb what those containers take
 * @param masterNode the cloud's id of the node that hosts its master
 * @param steady why its containers do not leave when they are idle, if they do not
 * @param placed whether Spark has said which nodes it uses, so that the nodes' own figures include it
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
@RecordBuilder
public record YarnApplication(
        @JsonProperty(required = true) String id,
        String type,
        @JsonProperty(required = true) Instant started,
        int containers,
        long memoryMb,
        @Nullable String masterNode,
        @Nullable String steady,
        boolean placed)
        implements YarnApplicationBuilder.With {
    public YarnApplication {
        Checks.present(id, "id");
        Checks.present(started, "started");
        type = requireNonNullElse(type, "");
    }

    public boolean isSpark() {
        return type.equalsIgnoreCase("SPARK");
    }

    /**
     * Whether it may have files on a node where it has no container. These three engines leave theirs with YARN's shuffle
     * service, and any other may too, unless it is known to stay where it is.
     */
    public boolean leavesData() {
        return steady == null || type.matches("(?i)SPARK|TEZ|MAPREDUCE");
    }

    /** The application with what Spark says of it. */
    public YarnApplication withSpark(@Nullable String whySteady, boolean nodesKnown) {
        return new YarnApplication(
                id, type, started, containers, memoryMb, masterNode, steady == null ? whySteady : steady, nodesKnown);
    }
}
