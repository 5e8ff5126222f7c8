package io.bellows.simulator.run;

import io.bellows.model.ClusterModel;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Condition;
import io.bellows.policy.Policy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * EMR's own automatic scaling, as a baseline. It has none of Bellows' guards: each minute it holds its rules against the
 * newest datapoint, unless a resize is running. After one it rests for the cooldown, and for the time that CloudWatch lags.
 */
final class NativeRules implements Baseline {
    private final Policy policy;
    private final Duration cooldown;
    private final ClusterModel model;
    private final WorkerPool tasks;
    private long looks;

    NativeRules(Policy policy, Duration cooldown, ClusterModel model) {
        this.policy = policy;
        this.cooldown = cooldown;
        this.model = model;
        this.tasks = model.pools().get(1);
    }

    @Override
    public boolean look(Instant now) {
        if (looks++ % Duration.ofMinutes(1).dividedBy(INTERVAL) != 0) {
            return false;
        }
        List<ClusterModel.Sample> samples = model.visibleSince(now.minus(Duration.ofMinutes(15)));
        if (samples.isEmpty()
                || tasks.resizing()
                || tasks.changedWithin(cooldown.plus(model.profile().metricDelay()))) {
            return false;
        }
        Map<String, Double> figures = samples.get(samples.size() - 1).figures();
        Predicate<Condition> holds = when ->
                when.comparison().holds(figures.getOrDefault(when.metric().name(), 0.0), when.threshold());
        int size = policy.rules().stream()
                .filter(rule -> holds.test(rule.when()))
                .mapToInt(rule ->
                        Math.min(policy.limits().max(), rule.adjustment().applyTo(tasks.requested())))
                .max()
                .orElse(tasks.requested());
        return tasks.resizeTo(size);
    }
}
