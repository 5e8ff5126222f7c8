package io.bellows.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.cbor.CBORGenerator;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.policy.Metric;
import io.bellows.policy.Metrics;
import io.bellows.policy.Statistic;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code GetMetricData} and {@code PutMetricData}, in the CBOR of Smithy's RPC v2. */
record CloudWatchService(Sandbox sandbox) {
    static final CBORMapper CBOR = new CBORMapper();

    private static final String INVALID = "InvalidParameterValue";
    private static final int EPOCH_TIME_TAG = 1;

    Answer serve(JsonNode request) throws IOException {
        JsonNode queries = request.path("MetricDataQueries");
        Refusal.unless(!queries.isEmpty() && queries.size() <= 500, INVALID, "From 1 to 500 queries are allowed.");
        Refusal.unless(
                queries.valueStream()
                                .map(query -> query.path("Id").asText())
                                .filter(id -> id.matches("[a-z]\\w*"))
                                .distinct()
                                .count()
                        == queries.size(),
                INVALID,
                "Ids must be unique, and start with a small letter.");
        long start = request.path("StartTime").asLong() / 60 * 60;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (CBORGenerator out = CBOR.getFactory().createGenerator(bytes)) {
            out.writeStartObject();
            out.writeArrayFieldStart("MetricDataResults");
            for (JsonNode query : queries) {
                NavigableMap<Long, Double> points = points(
                        query.path("MetricStat"), start, request.path("EndTime").asLong());
                write(
                        out,
                        query.path("Id").asText(),
                        request.path("ScanBy").asText().equals("TimestampAscending") ? points : points.descendingMap());
            }
            out.writeEndArray();
            out.writeEndObject();
        }
        return answer(200, Map.of(), bytes.toByteArray());
    }

    /** Keeps each point with the cluster whose id one of its dimensions holds. */
    Answer put(JsonNode request, Instant now) throws IOException {
        for (JsonNode datum : request.path("MetricData")) {
            ClusterModel.Sample sample = new ClusterModel.Sample(
                    datum.has("Timestamp")
                            ? Instant.ofEpochSecond(datum.path("Timestamp").asLong())
                            : now,
                    Map.of(
                            request.path("Namespace").asText() + ":"
                                    + datum.path("MetricName").asText(),
                            datum.path("Value").asDouble()));
            datum.path("Dimensions").findValuesAsText("Value").stream()
                    .flatMap(id -> sandbox.find(Cloud.EMR, id).stream())
                    .forEach(cluster -> cluster.putMetrics.add(sample));
        }
        return answer(200, Map.of(), CBOR.writeValueAsBytes(Map.of()));
    }

    static Answer answer(int status, Map<String, String> extra, byte[] body) {
        Map<String, String> headers = new HashMap<>(extra);
        headers.putAll(Map.of("Content-Type", "application/cbor", "smithy-protocol", "rpc-v2-cbor"));
        return new Answer(status, headers, body);
    }

    private static void write(CBORGenerator out, String id, Map<Long, Double> points) throws IOException {
        out.writeStartObject();
        out.writeStringField("Id", id);
        out.writeStringField("StatusCode", "Complete");
        out.writeArrayFieldStart("Timestamps");
        for (long time : points.keySet()) {
            out.writeTag(EPOCH_TIME_TAG);
            out.writeNumber((double) time);
        }
        out.writeEndArray();
        out.writeArrayFieldStart("Values");
        for (double value : points.values()) {
            out.writeNumber(value);
        }
        out.writeEndArray();
        out.writeEndObject();
    }

    /** A custom metric goes by {@code NAMESPACE:NAME} in the model. Any dimension may hold the cluster's id. */
    private NavigableMap<Long, Double> points(JsonNode stat, long start, long end) {
        int period = stat.path("Period").asInt();
        Refusal.unless(
                period > 0 && (period % 60 == 0 || Set.of(1, 5, 10, 20, 30).contains(period)),
                INVALID,
                "The period must be a multiple of 60.");
        Statistic statistic = Arrays.stream(Statistic.values())
                .filter(option -> option.name()
                                .replace("_", "")
                                .equalsIgnoreCase(stat.path("Stat").asText())
                        && stat.path("Stat").asText().matches("[A-Z][a-z].*"))
                .findFirst()
                .orElseThrow(() -> new Refusal(400, INVALID, "The statistic is not known."));
        JsonNode metric = stat.path("Metric");
        Refusal.unless(
                metric.path("Dimensions")
                        .valueStream()
                        .allMatch(pair -> pair.path("Value").asText().matches("(?s).{1,1024}")),
                INVALID,
                "A dimension's value must have from 1 to 1024 characters.");
        String namespace = metric.path("Namespace").asText();
        String name = (namespace.equals(Metric.EMR_NAMESPACE) ? "" : namespace + ":")
                + metric.path("MetricName").asText();
        Map<Long, DoubleSummaryStatistics> periods = metric.path("Dimensions")
                .valueStream()
                .flatMap(dimension ->
                        sandbox.find(Cloud.EMR, dimension.path("Value").asText()).stream())
                .flatMap(cluster ->
                        Stream.concat(cluster.samplesSince(Instant.ofEpochSecond(start)), cluster.putMetrics.stream()))
                .filter(sample -> sample.time().getEpochSecond() >= start
                        && sample.time().getEpochSecond() < end
                        && sample.figures().containsKey(name)
                        && !Metrics.BEYOND_CLOUDWATCH.contains(name))
                .collect(Collectors.groupingBy(
                        sample -> start + (sample.time().getEpochSecond() - start) / period * period,
                        Collectors.summarizingDouble(sample -> sample.figures().getOrDefault(name, 0.0))));
        NavigableMap<Long, Double> points = new TreeMap<>();
        periods.forEach((time, values) -> points.put(time, statistic.of(values)));
        return points;
    }
}
