package io.bellows.gcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.cloud.functions.CloudEventsFunction;
import io.bellows.core.Fault;
import io.bellows.core.alerts.Audience;
import io.bellows.core.cloud.Description;
import io.bellows.core.events.Platform;
import io.bellows.core.events.Reply;
import io.bellows.core.events.WarmUp;
import io.bellows.core.json.Json;
import io.bellows.core.passes.Deployment;
import io.bellows.core.passes.Reconciler;
import io.bellows.core.settings.Secrets;
import io.bellows.core.settings.Settings;
import io.bellows.policy.Text;
import io.cloudevents.CloudEvent;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The function behind the topic: alerts, ticks and metric messages. It returns, and so acknowledges, for whatever a
 * retry cannot mend, and throws for a passing fault.
 */
public final class PubSubFunction implements CloudEventsFunction, Platform {
    private final Google google;
    private final DataprocClusters clusters;
    private final Deployment deployment;
    private final Messages messages;

    /** For Cloud Functions: settings from the environment, the log on standard output. */
    public PubSubFunction() {
        this(WarmUp.andSettings(), Clock.systemUTC(), Json::print);
        // The clients are built while the runtime starts its server.
        WarmUp.beside(google::dataproc);
        WarmUp.beside(google::storage);
    }

    public PubSubFunction(Settings settings, Clock clock, Consumer<ObjectNode> log) {
        google = new Google(settings);
        clusters = new DataprocClusters(google, settings);
        deployment = Deployment.of(
                        settings,
                        clusters,
                        new MonitoringMetrics(google),
                        settings.state("gs", bucket -> new Bucket(google, bucket).asStore()),
                        settings.policies("gs", bucket -> new Bucket(google, bucket).asPolicies()),
                        clock,
                        log)
                .reading(settings, google::gatewayHeaders, Secrets.AS_GIVEN)
                .withAudience(Audience.of(settings, Secrets.AS_GIVEN, "", List.of()));
        messages = new Messages(deployment, clusters, new Reconciler(deployment));
    }

    @Override
    public void accept(CloudEvent event) {
        JsonNode answer = handle(
                event.getData() == null ? "" : Text.decode(event.getData().toBytes()));
        if (answer.has(Reply.REFUSED)) {
            // A publisher never sees the answer, and to throw would only have the message delivered again.
            deployment
                    .log()
                    .failure(new Fault(
                            Fault.Cause.REJECTED,
                            "a request can never take effect: "
                                    + answer.path("error").asText()));
        }
    }

    @Override
    public JsonNode handle(String event) {
        deployment.policies().refresh();
        return Reply.to(event, deployment.log(), messages::handle);
    }

    @Override
    public Deployment deployment() {
        return deployment;
    }

    @Override
    public Optional<String> nativePolicy(Description cluster) {
        return clusters.nativePolicy(cluster);
    }
}
