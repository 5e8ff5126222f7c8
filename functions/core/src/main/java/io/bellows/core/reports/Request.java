package io.bellows.core.reports;

import io.bellows.core.ClusterRef;
import io.bellows.core.cloud.Shortages;
import io.bellows.core.state.FetchedMetrics;
import io.bellows.engine.Point;
import io.bellows.engine.readings.WarmFloor;
import io.bellows.policy.Policy;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A reason to look at one cluster now.
 *
 * @param trigger what prompted it, for the log
 * @param policy a policy to try instead of the cluster's own, in a dry run
 * @param whatIf values to assume instead of the measured ones, in a dry run
 * @param published points that came with the event
 * @param shortage what the event said of a shortage
 * @param warm a floor to set before deciding
 * @param id the cloud's id of the cluster, if the asker knows it. A name may have passed to another cluster since
 * @param fetched the metrics that the asker has just read
 */
@RecordBuilder
public record Request(
        ClusterRef cluster,
        String trigger,
        boolean dryRun,
        @Nullable Policy policy,
        Map<String, Double> whatIf,
        Map<String, Point> published,
        Shortages.@Nullable Notice shortage,
        @Nullable WarmFloor warm,
        @Nullable String id,
        @Nullable FetchedMetrics fetched)
        implements RequestBuilder.With {
    public static Request look(ClusterRef cluster, String trigger) {
        return new Request(cluster, trigger, false, null, Map.of(), Map.of(), null, null, null, null);
    }

    public static Request dryRun(ClusterRef cluster, @Nullable Policy policy, Map<String, Double> whatIf) {
        return look(cluster, "manual").withDryRun(true).withPolicy(policy).withWhatIf(whatIf);
    }

    /** The id under which the cluster's state is, as far as that is known without asking the cloud. */
    public String filedUnder() {
        return id == null ? cluster.name() : id;
    }
}
