package io.bellows.core;

import io.bellows.core.internal.ticks.BatchVisitor;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * A tick's visit to a batch of clusters.
 *
 * @deprecated This was public only for Bellows' own handler. Use {@link Reconciler#sweep}.
 */
@Deprecated
public final class Round {
    private final BatchVisitor visitor;

    /** The decisions made, and the clusters that need a resize but were throttled or not reached. */
    public record Result(List<Report> reports, List<ClusterRef> starved) {}

    public Round(Deployment deployment) {
        visitor = new BatchVisitor(deployment);
    }

    public Result visit(List<ClusterRef> batch, int fleet, BooleanSupplier outOfTime) {
        BatchVisitor.Result result = visitor.visit(batch, fleet, outOfTime);
        return new Result(result.reports(), result.starved());
    }
}
