package io.bellows.core.reports;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.BadInput;
import io.bellows.core.json.Json;
import io.bellows.engine.Decision;
import io.bellows.engine.Engine;
import io.bellows.engine.Memory;
import io.bellows.engine.Outcome;
import io.bellows.engine.Point;
import io.bellows.engine.Snapshot;
import io.bellows.engine.metrics.Query;
import io.bellows.policy.Policy;
import io.bellows.policy.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns a recording, or an exported decision log, into decisions, one line at a time and with no cloud. */
public final class Replay {
    private static final Pattern EXPORT_PREFIX =
            Pattern.compile("^\\d{4}-\\d\\d-\\d\\dT\\S+\\s+(?:[^\\s{]+\\s+)?(?=\\{)");
    private static final Set<String> POINT_KEYS = Set.of("time", "value", "periodSeconds");

    private final Policy policy;
    private final Duration lookback;
    private final Map<String, Memory> memories = new HashMap<>();
    private final Map<String, Map<String, NavigableMap<Instant, Point>>> points = new HashMap<>();
    private int withoutSnapshot;
    private int foreignLines;
    private final Map<String, Instant> newest = new HashMap<>();

    public Replay(Policy policy) {
        this.policy = policy;
        this.lookback = Query.allFor(policy).stream()
                .map(Query::lookback)
                .max(Comparator.naturalOrder())
                .orElseThrow();
    }

    /**
     * Nothing for a blank line, a line of some other program's, or a log record that holds no snapshot. Throws {@link
     * BadInput} for a snapshot that is malformed or out of order.
     */
    public Optional<Decision> next(String line) {
        String text = EXPORT_PREFIX.matcher(line.strip()).replaceFirst("");
        if (!text.startsWith("{")) {
            foreignLines += text.isEmpty() ? 0 : 1;
            return Optional.empty();
        }
        JsonNode record = Json.parse(text);
        if (record.has("jsonPayload") || record.has("logName")) {
            return logged(record.path("jsonPayload"));
        }
        if (record.has("logVersion") || record.has("snapshot")) {
            return logged(record);
        }
        if (record.path("message").isTextual() && !record.has("pools")) {
            return next(record.path("message").textValue());
        }
        if (record.path("version").asInt(1) > 1) {
            throw new BadInput(
                    "the snapshot has version " + record.path("version") + ", newer than this release reads");
        }

        if (record.has("type") && !record.has("cluster") && !record.has("pools")) {
            // Lambda's own records, where the log is in JSON.
            foreignLines++;
            return Optional.empty();
        }
        requireDates(record.path("metrics"));
        Snapshot snapshot = accumulate(inOrder(Json.bind(record, Snapshot.class)));
        Outcome outcome = Engine.decide(
                policy, snapshot, memories.getOrDefault(snapshot.cluster().id(), Memory.empty()));
        memories.put(
                snapshot.cluster().id(),
                outcome.decision().acts() ? outcome.memory().accepted() : outcome.memory());
        return Optional.of(outcome.decision());
    }

    /** How many logged decisions have been passed over so far, for want of a snapshot. */
    public int withoutSnapshot() {
        return withoutSnapshot;
    }

    /** How many lines have been passed over so far as neither snapshots nor Bellows' own log records. */
    public int foreignLines() {
        return foreignLines;
    }

    /** A point without a time counts as current, so a time under another name must not go unnoticed. */
    private static void requireDates(JsonNode metrics) {
        metrics.forEachEntry((name, series) -> series.valueStream()
                .filter(point -> !point.has("time"))
                .flatMap(JsonNode::propertyStream)
                .filter(field -> !POINT_KEYS.contains(field.getKey()))
                .findFirst()
                .ifPresent(field -> {
                    throw new BadInput("metrics: a point of " + Text.quote(name) + " has " + Text.quote(field.getKey())
                            + " and no 'time'; a point's time must be under 'time'");
                }));
    }

    private Snapshot inOrder(Snapshot snapshot) {
        Instant before = newest.getOrDefault(snapshot.cluster().id(), snapshot.time());
        if (snapshot.time().isBefore(before)) {
            throw new BadInput("time: " + snapshot.time() + " is earlier than the cluster's last snapshot, of " + before
                    + "; put the lines in order, oldest first");
        }
        newest.put(snapshot.cluster().id(), snapshot.time());
        return snapshot;
    }

    /** A logged cluster did not follow this policy, so each decision starts from the memory that was logged with it. */
    private Optional<Decision> logged(JsonNode record) {
        if (record.path("logVersion").asInt() > JsonLog.VERSION) {
            throw new BadInput("the log has version " + record.path("logVersion") + ", newer than this release reads");
        }
        if (!record.has("snapshot")) {
            withoutSnapshot += record.path("type").asText().equals("decision") ? 1 : 0;
            return Optional.empty();
        }
        Snapshot snapshot = Json.bind(record.path("snapshot"), Snapshot.class);
        Memory memory = record.has("memory") ? Json.bind(record.path("memory"), Memory.class) : Memory.empty();
        return Optional.of(Engine.decide(policy, snapshot, memory).decision());
    }

    private Snapshot accumulate(Snapshot line) {
        Map<String, NavigableMap<Instant, Point>> known =
                points.computeIfAbsent(line.cluster().id(), unused -> new TreeMap<>());
        line.metrics().forEach((key, added) -> {
            NavigableMap<Instant, Point> series = known.computeIfAbsent(key, unused -> new TreeMap<>());
            added.stream()
                    .filter(point -> point.time() != null)
                    .forEach(point -> series.put(requireNonNull(point.time()), point));
        });
        Map<String, List<Point>> metrics = new TreeMap<>();
        known.forEach((key, series) -> {
            // The newest point stays however old it is, so that a decision can say how stale the series has become.
            if (!series.isEmpty()) {
                series.headMap(Collections.min(List.of(line.time().minus(lookback), series.lastKey())))
                        .clear();
            }
            metrics.put(
                    key,
                    Stream.concat(
                                    series.values().stream(),
                                    line.metrics().getOrDefault(key, List.of()).stream()
                                            .filter(point -> point.time() == null))
                            .toList());
        });
        return line.withMetrics(metrics);
    }
}
