package io.bellows.assess.history;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import io.bellows.assess.usage.LoadHistory;
import io.bellows.assess.usage.Usage;
import io.bellows.core.BadInput;
import io.bellows.core.json.Json;
import io.bellows.core.json.Scalars;
import io.bellows.engine.Cloud;
import io.bellows.policy.Metrics;
import io.bellows.policy.Text;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A history that was exported with {@code aws cloudwatch get-metric-data} or Monitoring's {@code timeSeries.list}. */
public final class HistoryFile {
    private HistoryFile() {}

    /** Several replies may follow one another, or stand in a list. Throws {@link BadInput}. */
    public static Usage read(String name, String text) throws IOException {
        if (text.substring(0, Math.min(text.length(), 400)).matches("(?s)\\s*[^\\s{\\[][^\\n]*[,;\\t].*")) {
            throw new BadInput(
                    "this is a CSV or a table, as the clouds' consoles save them; export the history as JSON, with 'aws cloudwatch get-metric-data --output json' or Monitoring's timeSeries.list");
        }
        List<JsonNode> replies = new ArrayList<>();
        try (MappingIterator<JsonNode> values = Json.MAPPER
                .readerFor(JsonNode.class)
                .without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .readValues(text)) {
            values.readAll(replies);
        } catch (JsonProcessingException broken) {
            throw new BadInput("not valid JSON: " + Text.complaint(broken.getOriginalMessage())
                    + "; export it with --output json");
        }
        List<String> notes = replies.stream()
                        .skip(Math.max(0, replies.size() - 1))
                        .anyMatch(last -> !last.path("NextToken")
                                .asText(last.path("nextPageToken").asText())
                                .isEmpty())
                ? List.of("The file ends with a token for another page, so it holds only a part of the history.")
                : List.of();
        List<JsonNode> google = items(replies, "timeSeries", "points");
        if (!google.isEmpty()) {
            if (google.stream()
                            .map(series ->
                                    series.at("/resource/labels/cluster_name").asText())
                            .distinct()
                            .count()
                    > 1) {
                throw new BadInput("the file holds several clusters; filter on resource.labels.cluster_name");
            }
            return new Usage(
                    name,
                    Cloud.DATAPROC,
                    DataprocHistory.readings(google).entrySet().stream()
                            .map(life -> life(life.getKey(), life.getValue()))
                            .toList(),
                    notes);
        }
        List<JsonNode> amazon = items(replies, "MetricDataResults", "Timestamps");
        if (amazon.isEmpty()) {
            throw new BadInput(
                    "it has neither MetricDataResults, as 'aws cloudwatch get-metric-data' prints, nor Cloud Monitoring's timeSeries");
        }
        return new Usage(name, Cloud.EMR, List.of(life(name, ofCloudWatch(amazon))), notes);
    }

    private static Usage.Life life(String id, LoadHistory readings) {
        return new Usage.Life(id, false, readings, Optional.empty(), List.of());
    }

    private static List<JsonNode> items(List<JsonNode> replies, String list, String fieldOfAnItem) {
        return replies.stream()
                .flatMap(reply -> reply.has(fieldOfAnItem)
                        ? Stream.of(reply)
                        : reply.path(list).valueStream())
                .toList();
    }

    private static LoadHistory ofCloudWatch(List<JsonNode> results) {
        LoadHistory readings = new LoadHistory();
        Map<String, String> labels = new HashMap<>();
        for (JsonNode result : results) {
            // CloudWatch's own label puts the cluster's id or the namespace before the name.
            String label = result.path("Label").asText().strip();
            String name = Metrics.STANDARD.stream()
                    .filter(label.replaceFirst(".* ", "")::equalsIgnoreCase)
                    .findFirst()
                    .orElse(label);
            if (!labels.computeIfAbsent(name, unused -> label + result.path("Id"))
                    .equals(label + result.path("Id"))) {
                throw new BadInput("two series are " + Text.quote(name)
                        + "; export one cluster at a time, with the statistic Average");
            }
            if (result.path("Timestamps").size() != result.path("Values").size()
                    || result.path("StatusCode").asText().matches("Forbidden|InternalError")) {
                throw new BadInput(
                        Text.quote(label)
                                + ": the series is not whole; it needs a value for each timestamp, and the StatusCode Complete");
            }
            IntStream.range(0, result.path("Values").size())
                    .forEach(index -> readings.put(
                            name,
                            time(result.path("Timestamps").path(index)),
                            number(result.path("Values").path(index))));
        }
        return readings;
    }

    static Instant time(JsonNode value) {
        return Scalars.time(value.asText())
                .orElseThrow(() -> new BadInput("the timestamp " + Text.quote(value.asText())
                        + " is not a time with its zone, such as 2026-03-02T09:05:00Z"));
    }

    static double number(JsonNode value) {
        double number = value.isNumber() || value.isTextual() ? value.asDouble(Double.NaN) : Double.NaN;
        if (Double.isNaN(number) && !value.asText().equals("NaN")) {
            throw new BadInput("the value " + Text.quote(value.toString()) + " is not a number");
        }
        return number;
    }
}
