package io.bellows.engine.sizing;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.memory.LoadTrend;
import io.bellows.engine.memory.UnhelpfulGrowthDetector;
import io.bellows.engine.planning.DecisionContext;
import io.bellows.engine.readings.Load;
import io.bellows.engine.readings.Resources;
import io.bellows.policy.Demand;
import io.bellows.policy.Metrics;
import java.util.Optional;

/** The policy's {@code demand}: adds the newest load to the trend, and proposes what {@link DemandEstimate} gives. */
public record DemandProposer(Demand demand) implements SizeProposer {
    /** What demand once concluded must not loosen a guard under a policy that no longer uses it. */
    public static void forgetIfUnused(DecisionContext context) {
        if (context.policy.demand() == null) {
            context.memory.stall = null;
        }
    }

    @Override
    public Optional<Proposal> propose(DecisionContext context, int size) {
        Capacity capacity = new Capacity(context);
        return capacity.blind(size)
                .or(() -> Optional.of(
                        new DemandEstimate(context, capacity, size).propose(demand, learn(context, capacity.node()))));
    }

    private static LoadTrend learn(DecisionContext context, Resources node) {
        LoadTrend trend = requireNonNullElse(context.memory.trend, LoadTrend.NONE);
        // An undated figure may be old, so it shapes the trend only where nothing dated does.
        boolean anyDated = context.series(Metrics.MEMORY_ALLOCATED).doubt().isEmpty();
        for (Load load : Load.since(context, trend.newest(), node)) {
            if (trend.isNews(load) && (load.dated() || !anyDated)) {
                trend = trend.after(load, node);
                context.memory.stall = UnhelpfulGrowthDetector.next(context.memory.stall, load, node);
            }
        }
        context.memory.trend = trend;
        return trend;
    }
}
