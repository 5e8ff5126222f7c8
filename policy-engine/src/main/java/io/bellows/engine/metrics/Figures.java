package io.bellows.engine.metrics;

import io.bellows.engine.Snapshot;
import io.bellows.policy.Condition;
import io.bellows.policy.Metric;
import io.bellows.policy.Policy;
import java.util.HashMap;
import java.util.Map;

/** A snapshot's series, each read as the policy asks. */
public final class Figures {
    private final Snapshot snapshot;
    private final Map<String, Series> read = new HashMap<>();

    public Figures(Policy policy, Snapshot snapshot) {
        this.snapshot = snapshot;
        policy.conditions().stream()
                .filter(Condition::missingIsZero)
                .forEach(when -> series(when.metric()).fillGapsWithZero(when));
    }

    public Series series(Metric metric) {
        return read.computeIfAbsent(metric.key(), unused -> new Series(snapshot, metric));
    }

    /** One of the cluster's own series. */
    public Series series(String name) {
        return read.computeIfAbsent(name, unused -> new Series(snapshot, Metric.own(name)));
    }
}
