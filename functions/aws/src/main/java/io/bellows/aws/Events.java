package io.bellows.aws;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.BadInput;
import io.bellows.core.ClusterRef;
import io.bellows.core.cloud.Shortages;
import io.bellows.core.events.Payloads;
import io.bellows.core.events.Reply;
import io.bellows.core.json.Json;
import io.bellows.core.json.Scalars;
import io.bellows.core.passes.Deployment;
import io.bellows.core.passes.Reconciler;
import io.bellows.core.reports.Report;
import io.bellows.core.reports.Request;
import io.bellows.core.ticks.BatchVisitor;
import io.bellows.core.ticks.Roster;
import io.bellows.engine.Cloud;
import io.bellows.policy.Text;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Does what an event asks for. Apart from a report of a shortage, an event says "look now" and no more. */
final class Events {
    private static final Pattern CLUSTER_ID = Pattern.compile("(?<![A-Za-z0-9])j-[A-Z0-9]{6,20}(?![A-Za-z0-9])");
    private static final int MOST_ENVELOPES = 4;

    /** AWS's pages spell these codes in several ways. */
    private static final Pattern SHORTAGE =
            Pattern.compile("(?i)insufficient|limit.exceeded|provisioning.time.?out|below.spot.price");

    private final Deployment deployment;
    private final Reconciler reconciler;
    private final Roster roster;
    private final BatchVisitor visitor;
    private final Optional<VisitQueue> queue;

    Events(Deployment deployment, Optional<VisitQueue> queue) {
        this.deployment = deployment;
        this.queue = queue;
        reconciler = new Reconciler(deployment);
        roster = new Roster(deployment);
        visitor = new BatchVisitor(deployment);
    }

    /** Throws {@link BadInput} for what is no event at all. {@code envelopes} counts those that have been opened to reach it. */
    void handle(JsonNode event, int envelopes, Reply reply, BooleanSupplier outOfTime) {
        String type = event.path("detail-type").asText();
        Consumer<JsonNode> open =
                sns -> handle(Json.parse(sns.path("Message").asText()), envelopes + 1, reply, outOfTime);
        if (envelopes > MOST_ENVELOPES) {
            throw new BadInput("the event is wrapped too many times");
        }
        if (event.path("Records").path(0).has("Sns")) {
            event.path("Records").forEach(record -> open.accept(record.path("Sns")));
        } else if (event.path("Type").asText().equals("Notification")) {
            open.accept(event);
        } else if (event.has("alarmData") || event.has("AlarmName")) {
            alarm(event.has("alarmData") ? event.path("alarmData") : event, reply, outOfTime);
        } else if (type.equals("CloudWatch Alarm State Change")) {
            alarm(event.path("detail"), reply, outOfTime);
        } else if (type.equals("Scheduled Event")) {
            deployment.log().heartbeat(tick(reply, outOfTime), Optional.empty());
        } else if (event.path("source").asText().equals("aws.emr")) {
            emr(type, event, reply);
        } else if (event.has(VisitQueue.KEY)) {
            visit(Json.bind(event.path(VisitQueue.KEY), VisitQueue.Visit.class), reply, outOfTime);
        } else if (Stream.of("cluster", "dryRun", "policy", "metrics", "warm").anyMatch(event::has)) {
            reply.manual(event, () -> pass(Payloads.manual(event, Cloud.EMR, deployment.now())));
        } else if (!type.isEmpty()) {
            reply.ignored("Bellows has no use for an event of type " + Text.quote(type));
        } else {
            throw new BadInput("the event is not an alarm, an EMR event,"
                    + " a tick or a manual invoke such as {\"cluster\": \"emr:j-XXXXXXXXXXXXX\"}");
        }
    }

    private void alarm(JsonNode alarm, Reply reply, BooleanSupplier outOfTime) {
        List<ClusterRef> clusters = clustersOf(alarm);
        clusters.forEach(cluster -> reply.looked(pass(Request.look(cluster, "alarm"))));
        if (clusters.isEmpty()
                && (alarm.has("AlarmRule") || alarm.path("configuration").has("alarmRule"))) {
            tick(reply, outOfTime);
        } else if (clusters.isEmpty()) {
            String name = alarm.path("alarmName").asText(alarm.path("AlarmName").asText());
            reply.ignored("the alarm " + Text.quote(name) + " is not about an EMR cluster");
        }
    }

    private static List<ClusterRef> clustersOf(JsonNode alarm) {
        // Dimensions are a map in one format and a list in the other, at a depth that depends on the kind of alarm.
        List<String> ids = Stream.of("dimensions", "Dimensions")
                .flatMap(key -> alarm.findValues(key).stream())
                .flatMap(JsonNode::valueStream)
                .map(value -> value.isObject() ? value.path("value").asText() : value.asText())
                .filter(value -> value.startsWith("j-"))
                .toList();
        // A composite alarm has no metrics, but its rule, or a query in a math expression, may name the cluster.
        return (ids.isEmpty() ? CLUSTER_ID.matcher(alarm.toString()).results().map(MatchResult::group) : ids.stream())
                .distinct()
                .flatMap(id -> ClusterRef.tryParse("emr:" + id).stream())
                .toList();
    }

    private void emr(String type, JsonNode event, Reply reply) {
        JsonNode detail = event.path("detail");
        boolean shortage = type.endsWith(" Resize")
                && SHORTAGE.matcher(detail.path("eventCode").asText()).find();
        // Describe calls are scarce. Steps say nothing about size, and a resize that has only begun is likely ours.
        if (!shortage
                && (type.startsWith("EMR Step") || detail.path("state").asText().equals("RESIZING"))) {
            reply.ignored(Text.quote(type) + " calls for no decision");
            return;
        }
        Request look =
                Request.look(ClusterRef.parse("emr:" + detail.path("clusterId").asText()), "emr-event");
        Instant time = Scalars.time(event.path("time").asText()).orElseGet(deployment::now);
        reply.looked(pass(shortage ? look.withShortage(new Shortages.Notice(time, detail.toString())) : look));
    }

    private Report pass(Request request) {
        Report report = reconciler.pass(request);
        roster.learn(report);
        return report;
    }

    /** Has every cluster visited, and says how many there are. */
    private int tick(Reply reply, BooleanSupplier outOfTime) {
        List<ClusterRef> all = roster.clusters();
        queue.ifPresentOrElse(
                sqs -> sqs.fanOut(all), () -> visit(new VisitQueue.Visit(all, all.size(), 0), reply, outOfTime));
        reply.put("clusters", all.size());
        return all.size();
    }

    private void visit(VisitQueue.Visit visit, Reply reply, BooleanSupplier outOfTime) {
        BatchVisitor.Result result = visitor.visit(visit.clusters(), visit.fleet(), outOfTime);
        reply.swept(result.reports());
        queue.ifPresent(sqs -> sqs.retry(visit, result.starved()));
    }
}
