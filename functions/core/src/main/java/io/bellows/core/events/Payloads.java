package io.bellows.core.events;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.BadInput;
import io.bellows.core.ClusterRef;
import io.bellows.core.json.Scalars;
import io.bellows.core.passes.Author;
import io.bellows.core.passes.Warming;
import io.bellows.core.reports.Request;
import io.bellows.engine.Cloud;
import io.bellows.engine.Point;
import io.bellows.engine.readings.WarmFloor;
import io.bellows.policy.Policy;
import io.bellows.policy.Text;
import io.bellows.policy.read.PolicyReader;
import io.bellows.policy.read.Reading;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads the messages that people and programs write to Bellows. Each method throws {@link BadInput}, naming the field.
 */
public final class Payloads {
    private static final List<String> MANUAL_KEYS = List.of("cluster", "dryRun", "metrics", "policy", "warm");
    private static final List<String> WARM_KEYS = List.of("min", "max", "maxOnDemand", "for", "by", "reason");
    private static final List<String> MESSAGE_KEYS = List.of("cluster", "metrics", "periodSeconds", "time");
    private static final int MOST_METRICS = 100;
    private static final Duration CLOCK_SKEW = Duration.ofMinutes(2);

    private Payloads() {}

    /** The payload of a manual invoke, to a function on this cloud. */
    public static Request manual(JsonNode payload, Cloud cloud, Instant now) {
        ClusterRef cluster = cluster(payload, MANUAL_KEYS, cloud);
        JsonNode dryRun = payload.path("dryRun");
        if (payload.hasNonNull("dryRun") && !dryRun.isBoolean()) {
            throw new BadInput("dryRun: expected true or false, without quotes");
        }
        if (!dryRun.asBoolean(true) && (payload.hasNonNull("policy") || payload.hasNonNull("metrics"))) {
            throw new BadInput("policy and metrics are accepted in a dry run only");
        }
        Policy policy = payload.hasNonNull("policy") ? policy(payload.path("policy")) : null;
        return Request.dryRun(cluster, policy, values(payload))
                .withDryRun(dryRun.asBoolean(true))
                .withWarm(payload.hasNonNull("warm") ? warm(payload.path("warm"), now) : null);
    }

    private static WarmFloor warm(JsonNode warm, Instant now) {
        onlyKeys(warm, WARM_KEYS);

        Duration length = Text.parseDuration(warm.path("for").asText())
                .orElseThrow(() -> new BadInput("warm.for: expected a duration with a unit, such as 45m"));
        Author author = new Author(
                warm.path("by").asText("a manual invoke"), warm.path("reason").asText());
        return Warming.floor(size(warm, "min"), size(warm, "max"), size(warm, "maxOnDemand"), length, author, now);
    }

    /** Airflow's templates give text, so a size may be in quotes. */
    private static @Nullable Integer size(JsonNode warm, String key) {
        if (warm.hasNonNull(key) && !warm.path(key).asText().matches("\\d{1,6}")) {
            throw new BadInput("warm." + key + ": expected a whole number from 0 up, as in {\"" + key
                    + "\": 60, \"for\": \"45m\"}");
        }
        return warm.hasNonNull(key) ? warm.path(key).asInt() : null;
    }

    private static void onlyKeys(JsonNode object, List<String> known) {
        object.fieldNames().forEachRemaining(key -> {
            if (!known.contains(key)) {
                throw new BadInput("unknown key " + Text.quote(key) + "; the keys are " + String.join(", ", known));
            }
        });
    }

    /** A metric message, to a function on this cloud. */
    public static Request published(JsonNode message, Cloud cloud, Instant now) {
        ClusterRef cluster = cluster(message, MESSAGE_KEYS, cloud);
        Instant time = Scalars.time(message.path("time").asText())
                .orElseThrow(() -> new BadInput("time: expected a time with its zone, such as 2026-03-02T09:06:00Z"));
        if (time.isAfter(now.plus(CLOCK_SKEW))) {
            throw new BadInput("time: " + time + " is in the future");
        }
        JsonNode period = message.path("periodSeconds");
        if (!period.isMissingNode() && (!period.isInt() || period.intValue() < 1 || period.intValue() > 86_400)) {
            throw new BadInput("periodSeconds: expected a whole number from 1 to 86400");
        }
        Integer periodSeconds = period.isInt() ? period.intValue() : null;
        Map<String, Point> points = new TreeMap<>();
        values(message).forEach((name, value) -> points.put(name, new Point(time, value, periodSeconds)));
        if (points.isEmpty()) {
            throw new BadInput("metrics: expected at least one name with a number");
        }
        return Request.look(cluster, "metric-message").withPublished(points);
    }

    private static ClusterRef cluster(JsonNode payload, List<String> known, Cloud cloud) {
        onlyKeys(payload, known);
        if (!payload.path("cluster").isTextual()) {
            throw new BadInput("cluster: expected emr:CLUSTER_ID or dataproc:PROJECT/REGION/NAME");
        }
        ClusterRef cluster = ClusterRef.parse(payload.path("cluster").textValue());
        if (cluster.cloud() != cloud) {
            throw new BadInput("cluster: this function scales " + cloud.code() + " clusters, not " + cluster);
        }
        return cluster;
    }

    private static Policy policy(JsonNode inline) {
        Reading reading =
                PolicyReader.read("policy", inline.isTextual() ? inline.textValue() : inline.toPrettyString());
        return reading.policy().orElseThrow(() -> new BadInput(reading.errors()));
    }

    private static Map<String, Double> values(JsonNode payload) {
        JsonNode metrics = payload.path("metrics");
        if ((payload.hasNonNull("metrics") && !metrics.isObject()) || metrics.size() > MOST_METRICS) {
            throw new BadInput("metrics: expected an object of at most " + MOST_METRICS + " names with numbers");
        }
        Map<String, Double> values = new TreeMap<>();
        metrics.forEachEntry((name, value) -> {
            if (!value.isNumber() || !Double.isFinite(value.doubleValue())) {
                throw new BadInput("metrics: " + Text.quote(name) + " must be a number");
            }
            values.put(name, value.doubleValue());
        });
        return values;
    }
}
