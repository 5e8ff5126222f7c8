package io.bellows.core;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.internal.alerts.Audience;
import io.bellows.core.internal.http.ClusterHttp;
import io.bellows.core.internal.observing.WorkSource;
import io.bellows.core.internal.observing.WorkSources;
import io.bellows.core.internal.passes.JsonLog;
import io.bellows.core.internal.settings.Secrets;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One cloud's adapters, with the settings that govern them.
 *
 * @param store absent when no state is configured, which allows dry runs and shadow passes only
 * @param yarnUrls addresses that override the cloud's, where {@code {cluster}} stands for the cluster's id or name
 * @param workSources what reads the cluster's own services. Its type is internal, so this component is not public API
 * @param audience who hears of lasting conditions. Its type is internal too
 */
public record Deployment(
        Clusters clusters,
        MetricSource metrics,
        Optional<Store> store,
        Catalogue policies,
        Mode mode,
        List<String> yarnUrls,
        Clock clock,
        Log log,
        List<WorkSource> workSources,
        Audience audience) {
    /** A deployment that reaches each cluster's services at the stated addresses, or else at the cloud's. */
    public Deployment(
            Clusters clusters,
            MetricSource metrics,
            Optional<Store> store,
            Catalogue policies,
            Mode mode,
            List<String> yarnUrls,
            Clock clock,
            Log log) {
        this(
                clusters,
                metrics,
                store,
                policies,
                mode,
                yarnUrls,
                clock,
                log,
                WorkSources.of(
                        new Settings(Map.of(Settings.YARN, String.join(",", yarnUrls))),
                        ClusterHttp.Credentials.NONE,
                        Secrets.AS_GIVEN),
                Audience.NONE);
    }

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
                settings.list(Settings.YARN),
                clock,
                new JsonLog(log),
                WorkSources.of(settings, ClusterHttp.Credentials.NONE, Secrets.AS_GIVEN),
                Audience.NONE);
    }

    /** The same deployment with other work sources and another audience. Not public API, since their types are internal. */
    public Deployment with(List<WorkSource> sources, Audience listeners) {
        return new Deployment(clusters, metrics, store, policies, mode, yarnUrls, clock, log, sources, listeners);
    }

    /** The time to the second, as decisions and stored documents give it. */
    public Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.SECONDS);
    }
}
