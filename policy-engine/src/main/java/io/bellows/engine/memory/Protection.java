package io.bellows.engine.memory;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.bellows.engine.readings.Checks;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of which nodes the jobs need. Between two stages of a job a node runs nothing, but holds the files
 * that the next stage reads. If the node goes, the job must make them again.
 *
 * @param answered the running applications that Spark has told of at least once
 * @param takenBackAt when a drain was last taken back because a job needed one of its nodes
 */
@RecordBuilder
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Protection(
        Keeps keeps, List<String> answered, @Nullable Instant takenBackAt) implements ProtectionBuilder.With {
    public static final Protection NONE = new Protection(Keeps.NONE, List.of(), null);

    public Protection {
        keeps = requireNonNullElse(keeps, Keeps.NONE);
        answered = Checks.list(answered);
    }
}
