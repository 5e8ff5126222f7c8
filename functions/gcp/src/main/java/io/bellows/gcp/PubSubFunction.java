package io.bellows.gcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.cloud.functions.CloudEventsFunction;
import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.alerts.Audience;
import io.bellows.core.cloud.Description;
import io.bellows.core.events.Payloads;
import io.bellows.core.events.Platform;
import io.bellows.core.events.Reply;
import io.bellows.core.events.WarmUp;
import io.bellows.core.json.Json;
import io.bellows.core.passes.Deployment;
import io.bellows.core.passes.Reconciler;
import io.bellows.core.reports.Report;
import io.bellows.core.reports.Request;
import io.bellows.core.settings.Secrets;
import io.bellows.core.settings.Settings;
import io.bellows.core.ticks.Sweep;
import io.bellows.engine.Cloud;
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
    private final Settings settings;
    private final Google google;
    private final DataprocClusters clusters;
    private final Deployment deployment;
    private final Reconciler reconciler;

    /** For Cloud Functions: settings from the environment, the log on standard output. */
    public PubSubFunction() {
        this(WarmUp.andSettings(), Clock.systemUTC(), Json::print);
        // The clients are built while the runtime starts its server.
        WarmUp.beside(google::dataproc);
        WarmUp.beside(() -> {
            google.storage();
            google.monitoring();
        });
    }

    public PubSubFunction(Settings settings, Clock clock, Consumer<ObjectNode> log) {
        google = new Google(settings);
        this.settings = settings;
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
        reconciler = new Reconciler(deployment);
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
        return Reply.to(
                event,
                deployment.log(),
                (message, reply) -> Messages.dispatch(message, deployment.now(), new Work(reply)));
    }

    @Override
    public Deployment deployment() {
        return deployment;
    }

    @Override
    public Optional<String> nativePolicy(Description cluster) {
        return clusters.nativePolicy(cluster);
    }

    /** The handling of one message. */
    private final class Work implements Messages.Listener {
        private final Reply reply;

        Work(Reply reply) {
            this.reply = reply;
        }

        /** Without all of a cluster's labels, every cluster that the alert might mean gets a look. */
        @Override
        public void alert(Messages.Scope scope, Optional<String> cluster) {
            String project = scope.project()
                    .or(() -> settings.get(DataprocClusters.PROJECT))
                    .orElse("");
            ClusterRef.tryParse("dataproc:" + project + "/" + scope.region().orElse("") + "/" + cluster.orElse(""))
                    .ifPresentOrElse(
                            ref -> reply.looked(reconciler.pass(Request.look(ref, "alert"))),
                            () -> reply.swept(sweep(scope, "alert")));
        }

        @Override
        public void tick(Messages.Scope scope) {
            try {
                List<Report> reports = sweep(scope, "tick");
                deployment.log().heartbeat(reports.size(), scope.project());
                reply.swept(reports);
                reply.put("clusters", reports.size());
            } catch (Fault fault) {
                // Refused messages slow the whole subscription, so one project's trouble would delay the ticks of all
                // the others.
                deployment.log().failure(fault);
                reply.put("error", fault.getMessage());
                reply.put("cause", fault.kind().code());
            }
        }

        @Override
        public void published(JsonNode message) {
            reply.looked(reconciler.pass(Payloads.published(
                    message, Cloud.DATAPROC, deployment.clock().instant())));
        }

        @Override
        public void manual(JsonNode payload) {
            reply.manual(payload, () -> reconciler.pass(Payloads.manual(payload, Cloud.DATAPROC, deployment.now())));
        }

        @Override
        public void ignore(String why) {
            reply.ignored(why);
        }

        private List<Report> sweep(Messages.Scope scope, String trigger) {
            return new Sweep(deployment)
                    .over(
                            scope.project().orElse("all") + "_" + scope.region().orElse("all"),
                            clusters.list(scope.project(), scope.region()),
                            trigger);
        }
    }
}
