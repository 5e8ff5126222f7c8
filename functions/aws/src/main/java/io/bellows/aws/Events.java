package io.bellows.aws;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.BadInput;
import io.bellows.core.ClusterRef;
import io.bellows.core.json.Json;
import io.bellows.core.json.Scalars;
import io.bellows.policy.Text;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Works out what an event asks for. Apart from a report of a shortage, it says "look now" and no more. */
final class Events {
    private static final Pattern CLUSTER_ID = Pattern.compile("(?<![A-Za-z0-9])j-[A-Z0-9]{6,20}(?![A-Za-z0-9])");
    private static final int MOST_ENVELOPES = 4;

    /** AWS's pages spell these codes in several ways. */
    private static final Pattern SHORTAGE =
            Pattern.compile("(?i)insufficient|limit.exceeded|provisioning.time.?out|below.spot.price");

    /** What can be asked for. */
    interface Listener {
        void look(ClusterRef cluster, String trigger);

        void shortage(ClusterRef cluster, Optional<Instant> time, String text);

        void tick(boolean scheduled);

        void visit(VisitQueue.Visit visit);

        void manual(JsonNode payload);

        void ignore(String why);
    }

    private Events() {}

    /** Throws {@link BadInput} for what is no event at all. */
    static void dispatch(JsonNode event, Listener listener) {
        dispatch(event, listener, 0);
    }

    private static void dispatch(JsonNode event, Listener listener, int envelopes) {
        String type = event.path("detail-type").asText();
        if (envelopes > MOST_ENVELOPES) {
            throw new BadInput("the event is wrapped too many times");
        }
        if (event.path("Records").path(0).has("Sns")) {
            event.path("Records")
                    .forEach(record -> dispatch(
                            Json.parse(record.path("Sns").path("Message").asText()), listener, envelopes + 1));
        } else if (event.path("Type").asText().equals("Notification")) {
            dispatch(Json.parse(event.path("Message").asText()), listener, envelopes + 1);
        } else if (event.has("alarmData")) {
            alarm(event.path("alarmData"), listener);
        } else if (event.has("AlarmName")) {
            alarm(event, listener);
        } else if (type.equals("CloudWatch Alarm State Change")) {
            alarm(event.path("detail"), listener);
        } else if (type.equals("Scheduled Event")) {
            listener.tick(true);
        } else if (event.path("source").asText().equals("aws.emr")) {
            emr(type, event, listener);
        } else if (event.has(VisitQueue.KEY)) {
            listener.visit(Json.bind(event.path(VisitQueue.KEY), VisitQueue.Visit.class));
        } else if (Stream.of("cluster", "dryRun", "policy", "metrics", "warm").anyMatch(event::has)) {
            listener.manual(event);
        } else if (!type.isEmpty()) {
            listener.ignore("Bellows has no use for an event of type " + Text.quote(type));
        } else {
            throw new BadInput("the event is not an alarm, an EMR event,"
                    + " a tick or a manual invoke such as {\"cluster\": \"emr:j-XXXXXXXXXXXXX\"}");
        }
    }

    private static void alarm(JsonNode alarm, Listener listener) {
        // Dimensions are a map in one format and a list in the other, at a depth that depends on the kind of alarm.
        Stream<JsonNode> dimensions = Stream.of("dimensions", "Dimensions")
                .flatMap(key -> alarm.findValues(key).stream())
                .flatMap(JsonNode::valueStream);
        List<String> ids = dimensions
                .map(value -> value.isObject() ? value.path("value").asText() : value.asText())
                .filter(value -> value.startsWith("j-"))
                .toList();
        boolean composite =
                alarm.has("AlarmRule") || alarm.path("configuration").has("alarmRule");
        if (ids.isEmpty()) {
            // A composite alarm has no metrics, but its rule, or a query in a math expression, may name the cluster.
            ids = CLUSTER_ID
                    .matcher(alarm.toString())
                    .results()
                    .map(MatchResult::group)
                    .toList();
        }
        List<ClusterRef> clusters = ids.stream()
                .distinct()
                .flatMap(id -> ClusterRef.tryParse("emr:" + id).stream())
                .toList();
        clusters.forEach(cluster -> listener.look(cluster, "alarm"));
        if (clusters.isEmpty() && composite) {
            listener.tick(false);
        } else if (clusters.isEmpty()) {
            listener.ignore("the alarm "
                    + Text.quote(alarm.path("alarmName")
                            .asText(alarm.path("AlarmName").asText())) + " is not about an EMR cluster");
        }
    }

    private static void emr(String type, JsonNode event, Listener listener) {
        JsonNode detail = event.path("detail");
        String code = detail.path("eventCode").asText();
        boolean shortage = type.endsWith(" Resize") && SHORTAGE.matcher(code).find();
        // Describe calls are scarce. Steps say nothing about size, and a resize that has only begun is likely ours.
        if (!shortage
                && (type.startsWith("EMR Step") || detail.path("state").asText().equals("RESIZING"))) {
            listener.ignore(Text.quote(type) + " calls for no decision");
            return;
        }
        ClusterRef cluster = ClusterRef.parse("emr:" + detail.path("clusterId").asText());
        if (shortage) {
            listener.shortage(cluster, Scalars.time(event.path("time").asText()), detail.toString());
        } else {
            listener.look(cluster, "emr-event");
        }
    }
}
