package io.bellows.core.ticks;

import io.bellows.core.ClusterRef;
import io.bellows.core.Concurrently;
import io.bellows.core.passes.Commit;
import io.bellows.core.passes.Deployment;
import io.bellows.core.passes.Reconciler;
import io.bellows.core.reports.Report;
import io.bellows.core.reports.Request;
import io.bellows.core.store.Repository;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A pass over each cluster of a listing, where a cluster is asked for by a name that may be used again. The last listing is
 * remembered, so that a cluster which has left it gets one more pass to end its conditions.
 */
public record Sweep(Deployment deployment) {
    /** Clusters by the cloud's ids. */
    record Listed(Map<String, ClusterRef> clusters) {}

    /** {@code scope} names the project and region that were listed. */
    public List<Report> over(String scope, Map<String, ClusterRef> live, String trigger) {
        Commit commit = new Commit(deployment, deployment.records());
        commit.quietly(() -> {
            Repository.Held<Listed> held = Repository.in(
                            deployment.store(), "index/listed-", Listed.class, new Listed(Map.of()))
                    .loadOrBlank(scope);
            Map<String, ClusterRef> departed = new TreeMap<>(held.value().clusters());
            departed.keySet().removeAll(live.keySet());
            Map<String, ClusterRef> next = new TreeMap<>(live);
            passes(departed, trigger).stream()
                    .filter(report -> report.fault() != null)
                    .forEach(failed -> next.put(failed.decision().cluster(), failed.ref()));
            held.save(new Listed(next), deployment.now());
        });
        return passes(live, trigger);
    }

    private List<Report> passes(Map<String, ClusterRef> clusters, String trigger) {
        Reconciler reconciler = new Reconciler(deployment);
        return Concurrently.map(
                List.copyOf(clusters.entrySet()),
                one -> reconciler.pass(Request.look(one.getValue(), trigger).withId(one.getKey())));
    }
}
