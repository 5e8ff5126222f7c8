package io.bellows.core.passes;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.Mode;
import io.bellows.core.alerts.Audience;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.MetricSource;
import io.bellows.core.http.ClusterHttp;
import io.bellows.core.reports.JsonLog;
import io.bellows.core.reports.Log;
import io.bellows.core.settings.Catalogue;
import io.bellows.core.settings.Secrets;
import io.bellows.core.settings.Settings;
import io.bellows.core.sources.WorkSource;
import io.bellows.core.store.PolicyFiles;
import io.bellows.core.store.Store;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One cloud's adapters, with the settings that govern them.
 *
 * @param store absent when no state is configured, which allows dry runs and shadow passes only
 * @param workSources what reads the cluster's own services
 * @param audience who hears of lasting conditions
 */
public record Deployment(
        Clusters clusters,
        MetricSource metrics,
        Optional<Store> store,
        Catalogue policies,
        Mode mode,
        Clock clock,
        Log log,
        List<WorkSource> workSources,
        Audience audience) {

    /** Takes the mode and YARN's addresses from the settings. */
    public static Deployment of(
            Settings settings,
            Clusters clusters,
            MetricSource metrics,
            Optional<Store> store,
            Optional<PolicyFiles> policies,
            Clock clock,
            Consumer<ObjectNode> log) {
        return new Deployment(
                clusters,
                metrics,
                store,
                new Catalogue(policies),
                settings.mode(),
                clock,
                new JsonLog(log),
                WorkSources.of(settings, ClusterHttp.Credentials.NONE, Secrets.AS_GIVEN),
                Audience.NONE);
    }

    /** The same deployment with other work sources and another audience.  */
    public Deployment with(List<WorkSource> sources, Audience listeners) {
        return new Deployment(clusters, metrics, store, policies, mode, clock, log, sources, listeners);
    }

    /** The time to the second, as decisions and stored documents give it. */
    public Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.SECONDS);
    }
}
