package io.bellows.gcp;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.BadInput;
import io.bellows.core.json.Json;
import io.bellows.core.json.Scalars;
import io.bellows.policy.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import java.util.stream.Stream;

/** Works out what a message on the topic asks for. */
final class Messages {
    /** A project and a region, either of which a message may leave to the settings. */
    record Scope(Optional<String> project, Optional<String> region) {}

    /** What can be asked for. */
    interface Listener {
        /** An alert. Aggregation can drop its labels, so it may name no cluster. */
        void alert(Scope scope, Optional<String> cluster);

        void tick(Scope scope);

        void published(JsonNode message);

        void manual(JsonNode payload);

        void ignore(String why);
    }

    /** Pub/Sub goes on delivering a message that failed for a day. */
    private static final Duration OLDEST_TICK = Duration.ofMinutes(10);

    private Messages() {}

    private static Optional<Instant> publishedAt(JsonNode event) {
        JsonNode message = (event.has("specversion") ? event.path("data") : event).path("message");
        return text("publishTime", message)
                .or(() -> text("publish_time", message))
                .or(() -> text("time", event))
                .flatMap(Scalars::time);
    }

    /**
     * Takes a structured CloudEvent, a Pub/Sub envelope, or the message itself. Throws {@link BadInput} for anything
     * else.
     */
    static void dispatch(JsonNode event, Instant now, Listener listener) {
        JsonNode message = unwrap(event);
        if (message.has("incident")) {
            alert(message, listener);
        } else if (message.has("tick")
                && publishedAt(event).filter(now.minus(OLDEST_TICK)::isAfter).isPresent()) {
            listener.ignore(
                    "the tick is from " + publishedAt(event).orElseThrow() + ", and later ones have taken its place");
        } else if (message.has("tick")) {
            JsonNode tick = message.path("tick");
            listener.tick(new Scope(text("project", tick, message), text("region", tick, message)));
        } else if (!message.has("cluster")) {
            throw new BadInput("the message is not an alert, a tick or a metric message");
        } else if (message.has("time")) {
            listener.published(message);
        } else {
            listener.manual(message);
        }
    }

    private static JsonNode unwrap(JsonNode event) {
        JsonNode message = (event.has("specversion") ? event.path("data") : event).path("message");
        if (!message.isObject()) {
            return event;
        }
        try {
            String data = Text.decode(Base64.getDecoder()
                    .decode(message.path("data").asText().replace('-', '+').replace('_', '/')));
            // Cloud Scheduler may send attributes alone.
            return data.isBlank() ? message.path("attributes") : Json.parse(data);
        } catch (IllegalArgumentException notBase64) {
            throw new BadInput("message.data is not base64");
        }
    }

    /** An alert is a wake-up call, open or closed. Its observed value is not data: it can be empty, or a sentence. */
    private static void alert(JsonNode message, Listener listener) {
        JsonNode resource = message.at("/incident/resource/labels");
        JsonNode metric = message.at("/incident/metric/labels");
        Optional<String> cluster = text("cluster_name", resource, metric);
        if (message.path("version").asText().equals("test")) {
            listener.ignore("a test notification arrived");
        } else if (cluster.isPresent()
                || message.at("/incident/resource/type").asText().equals("cloud_dataproc_cluster")) {
            listener.alert(new Scope(text("project_id", resource, metric), text("region", resource, metric)), cluster);
        } else {
            listener.ignore("the alert is not about a Dataproc cluster");
        }
    }

    /** The field's text, from the first of these that has any. */
    private static Optional<String> text(String field, JsonNode... owners) {
        return Stream.of(owners)
                .map(owner -> owner.path(field).textValue())
                .filter(value -> value != null && !value.isEmpty())
                .findFirst();
    }
}
