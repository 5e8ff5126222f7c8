package io.bellows.core.passes;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.BadInput;
import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.alerts.Audience;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.MetricSource;
import io.bellows.core.http.ClusterHttp;
import io.bellows.core.observing.Measured;
import io.bellows.core.reports.JsonLog;
import io.bellows.core.reports.Log;
import io.bellows.core.settings.Catalogue;
import io.bellows.core.settings.Secrets;
import io.bellows.core.settings.Settings;
import io.bellows.core.sources.Drainer;
import io.bellows.core.sources.WorkSource;
import io.bellows.core.sources.spark.SparkSource;
import io.bellows.core.sources.trino.TrinoSource;
import io.bellows.core.sources.yarn.YarnSource;
import io.bellows.core.state.ClusterRecords;
import io.bellows.core.store.FolderStore;
import io.bellows.core.store.PolicyFiles;
import io.bellows.core.store.Store;
import io.bellows.policy.Policy;
import io.bellows.policy.Text;
import io.soabase.recordbuilder.core.RecordBuilder;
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
@RecordBuilder
public record Deployment(
        Clusters clusters,
        MetricSource metrics,
        Optional<Store> store,
        Catalogue policies,
        Mode mode,
        Clock clock,
        Log log,
        List<WorkSource> workSources,
        Audience audience)
        implements DeploymentBuilder.With {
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
                List.of(),
                Audience.NONE);
    }

    /** The same deployment with the readers of YARN, Spark and Trino, in the order in which they are read. */
    public Deployment reading(Settings settings, ClusterHttp.Credentials credentials, Secrets secrets) {
        ClusterHttp http = new ClusterHttp(settings.get(ClusterHttp.CA_BUNDLE), credentials);
        return withWorkSources(List.of(
                new YarnSource(http, settings.list(Settings.YARN)),
                new SparkSource(http),
                new TrinoSource(http, settings, secrets)));
    }

    public ClusterRecords records() {
        return new ClusterRecords(store, mode, log::failure);
    }

    /** The records that the function keeps. Throws {@link BadInput} if the settings do not lead to them. */
    public ClusterRecords sharedRecords() {
        whyNotShared().ifPresent(why -> {
            throw new BadInput(why);
        });
        return records();
    }

    /** Why the settings cannot lead to the function's records, if that is plain without a call. */
    public Optional<String> whyNotShared() {
        if (store.isEmpty()) {
            return Optional.of(
                    "set " + Settings.STATE + ", or the deployment's 'state', to where the function keeps its state");
        }
        return FolderStore.missing(store)
                .map(
                        folder -> Settings.STATE + " is " + Text.quote(folder.toString())
                                + ", and there is no such folder; for a table or a bucket, write dynamodb://TABLE or gs://BUCKET");
    }

    /** The policy that a cluster's tag names, if it has the tag. Throws a {@link Fault} if that policy is missing or broken. */
    public Optional<Policy> policyOf(Description cluster) {
        return cluster.policyName().map(name -> policies.reading(name).orElseThrow());
    }

    /** The time to the second, as decisions and stored documents give it. */
    public Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.SECONDS);
    }

    public List<Measured> measure(List<Measured.Order> orders, Instant now) {
        return Measured.of(metrics, clusters.rationed(), orders, now);
    }

    /** The source that drains its own workers. */
    public Drainer drainer() {
        return workSources.stream()
                .filter(Drainer.class::isInstance)
                .map(Drainer.class::cast)
                .findFirst()
                .orElseThrow();
    }
}
