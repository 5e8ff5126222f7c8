package io.bellows.simulator.run;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one policy made of one trace.
 *
 * @param waste billed node-hours over the work done, less one
 * @param warning why the policy could not do its job in the model, if it could not
 * @param timeline a point for each minute
 * @param redone the time that Spark's tasks ran over the time that they needed, less one
 */
public record Result(
        String policy,
        boolean baseline,
        double hours,
        double nodeHours,
        double waste,
        double meanDelaySeconds,
        double weightedDelaySeconds,
        double p95DelaySeconds,
        int tasksKilled,
        int resizes,
        @Nullable String warning,
        @JsonIgnore List<Moment> timeline,
        double redone,
        double executorHours) {
    /** Nodes wanted by running and waiting tasks, nodes paid for, and the nodes that a floor called for, with the core nodes. */
    public record Moment(float demand, int nodes, int floor) {}
}
