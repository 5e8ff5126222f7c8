package io.bellows.gcp;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.BadInput;
import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.events.Payloads;
import io.bellows.core.events.Reply;
import io.bellows.core.json.Json;
import io.bellows.core.json.Scalars;
import io.bellows.core.passes.Deployment;
import io.bellows.core.passes.Reconciler;
import io.bellows.core.reports.Report;
import io.bellows.core.reports.Request;
import io.bellows.core.ticks.Sweep;
import io.bellows.engine.Cloud;
import io.bellows.policy.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Does what a message on the topic asks for. */
record Messages(Deployment deployment, DataprocClusters clusters, Reconciler reconciler) {
    /** Pub/Sub goes on delivering a message that failed for a day. */
    private static final Duration OLDEST_TICK = Duration.ofMinutes(10);

    /** Takes a structured CloudEvent, a Pub/Sub envelope, or the message itself. Throws {@link BadInput} for anything else. */
    void handle(JsonNode event, Reply reply) {
        JsonNode envelope = (event.has("specversion") ? event.path("data") : event).path("message");
        JsonNode message = envelope.isObject() ? unwrap(envelope) : event;
        Instant published = text("publishTime", envelope)
                .or(() -> text("publish_time", envelope))
                .or(() -> text("time", event))
                .flatMap(Scalars::time)
                .orElse(deployment.now());
        if (message.has("incident")) {
            alert(message, reply);
        } else if (message.has("tick") && published.plus(OLDEST_TICK).isBefore(deployment.now())) {
            reply.ignored("the tick is from " + published + ", and later ones have taken its place");
        } else if (message.has("tick")) {
            tick(text("project", message.path("tick"), message), text("region", message.path("tick"), message), reply);
        } else if (!message.has("cluster")) {
            throw new BadInput("the message is not an alert, a tick or a metric message");
        } else if (message.has("time")) {
            reply.looked(reconciler.pass(Payloads.published(message, Cloud.DATAPROC, deployment.now())));
        } else {
            reply.manual(message, () -> reconciler.pass(Payloads.manual(message, Cloud.DATAPROC, deployment.now())));
        }
    }

    private static JsonNode unwrap(JsonNode envelope) {
        try {
            String base64 = envelope.path("data").asText().replace('-', '+').replace('_', '/');
            String data = Text.decode(Base64.getDecoder().decode(base64));
            // Cloud Scheduler may send attributes alone.
            return data.isBlank() ? envelope.path("attributes") : Json.parse(data);
        } catch (IllegalArgumentException notBase64) {
            throw new BadInput("message.data is not base64");
        }
    }

    /**
     * An alert is a wake-up call, open or closed. Its observed value is not data: it can be empty, or a sentence. Aggregation
     * can drop its labels, and then every cluster that it might mean gets a look.
     */
    private void alert(JsonNode message, Reply reply) {
        JsonNode[] labels = {message.at("/incident/resource/labels"), message.at("/incident/metric/labels")};
        Optional<String> project = text("project_id", labels);
        Optional<String> region = text("region", labels);
        Optional<String> cluster = text("cluster_name", labels);
        if (message.path("version").asText().equals("test")) {
            reply.ignored("a test notification arrived");
        } else if (cluster.isPresent()
                || message.at("/incident/resource/type").asText().equals("cloud_dataproc_cluster")) {
            String id = project.or(() -> clusters.settings().get(DataprocClusters.PROJECT))
                    .orElse("");
            ClusterRef.tryParse("dataproc:" + id + "/" + region.orElse("") + "/" + cluster.orElse(""))
                    .ifPresentOrElse(
                            ref -> reply.looked(reconciler.pass(Request.look(ref, "alert"))),
                            () -> reply.swept(sweep(project, region, "alert")));
        } else {
            reply.ignored("the alert is not about a Dataproc cluster");
        }
    }

    private void tick(Optional<String> project, Optional<String> region, Reply reply) {
        try {
            List<Report> reports = sweep(project, region, "tick");
            deployment.log().heartbeat(reports.size(), project);
            reply.swept(reports);
            reply.put("clusters", reports.size());
        } catch (Fault fault) {
            // Refused messages slow the whole subscription, so one project's trouble would delay all the others' ticks.
            deployment.log().failure(fault);
            reply.put("error", fault.getMessage());
            reply.put("cause", fault.kind().code());
        }
    }

    /** A message may leave its project and its region to the settings. */
    private List<Report> sweep(Optional<String> project, Optional<String> region, String trigger) {
        String scope = project.orElse("all") + "_" + region.orElse("all");
        return new Sweep(deployment).over(scope, clusters.list(project, region), trigger);
    }

    /** The field's text, from the first of these that has any. */
    private static Optional<String> text(String field, JsonNode... owners) {
        return Stream.of(owners)
                .map(owner -> owner.path(field).textValue())
                .filter(value -> value != null && !value.isEmpty())
                .findFirst();
    }
}
