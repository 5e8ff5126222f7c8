package io.bellows.gcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.MetricSource;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Point;
import io.bellows.engine.metrics.Query;
import io.bellows.policy.Metric;
import io.bellows.policy.Statistic;
import io.bellows.testing.ScriptedServer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cloud Monitoring gives the pages that a test has queued, and then answers 404. */
class MonitoringMetricsTest {
    private static final Instant NOW = Instant.parse("2026-03-02T09:05:00Z");

    private final Queue<String> pages = new ConcurrentLinkedQueue<>();
    private final HttpServer server = ScriptedServer.start(exchange -> {
        try (exchange) {
            String page = pages.poll();
            exchange.sendResponseHeaders(page == null ? 404 : 200, 0);
            exchange.getResponseBody().write((page == null ? "no such thing" : page).getBytes(UTF_8));
        }
    });
    private final MonitoringMetrics metrics = new MonitoringMetrics(new Google(new Settings(
            Map.of(Google.ENDPOINT, "http://127.0.0.1:" + server.getAddress().getPort()))));

    @AfterEach
    void stop() {
        server.stop(0);
    }

    /** One series, whose point at 09:00 is 1 and whose point at 09:01 has this value. */
    private void page(String value, String token) {
        pages.add("""
                {"nextPageToken": %s, "timeSeries": [{"points": [
                  {"interval": {"endTime": "2026-03-02T09:01:00Z"}, "value": %s},
                  {"interval": {"endTime": "2026-03-02T09:00:00Z"}, "value": {"int64Value": "1"}}]}]}
                """.formatted(token, value));
    }

    private List<Double> sums() {
        Metric metric = new Metric("custom.googleapis.com/queued", "", Metric.OWN_CLUSTER, Statistic.SUM);
        Query query = new Query(metric, Duration.ofMinutes(1), Duration.ofMinutes(10));
        MetricSource.Wish wish = new MetricSource.Wish(
                Description.unknown(ClusterRef.parse("dataproc:sandbox/local/a")), List.of(query));
        return metrics.read(List.of(wish), NOW).get(0).getOrDefault(metric.key(), List.of()).stream()
                .map(Point::value)
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "\"\""})
    void theSeriesOfEveryPageAreSummed(String lastToken) {
        page("{\"doubleValue\": 2.5}", "\"next\"");
        page("{\"boolValue\": true}", lastToken);

        assertThat(sums()).containsExactly(2.0, 3.5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"int64Value\": \"abc\"}", "{\"doubleValue\": \"NaN\"}", "{}"})
    void aMinuteInWhichOneSeriesHasNoNumberHasNoSum(String value) {
        page("{\"doubleValue\": 2.5}", "\"next\"");
        page(value, "\"\"");

        assertThat(sums()).containsExactly(2.0);
    }

    @Test
    void aMetricThatNobodyHasWrittenHasNoPoints() {
        assertThat(sums()).isEmpty();
    }

    @Test
    void aListThatBreaksOffIsNotTakenForTheWhole() {
        page("{\"doubleValue\": 2.5}", "\"next\"");

        assertThatThrownBy(this::sums).isInstanceOf(Fault.class).hasMessageContaining("monitoring.timeSeries.list");
    }

    @Test
    void aHistoryThatIsNotFoundIsAFaultAndNotAnEmptyHistory() {
        assertThatThrownBy(() -> metrics.list("sandbox", "type", Map.of(), NOW, NOW, "FULL"))
                .isInstanceOf(Fault.class)
                .hasMessageContaining("no such thing");
    }
}
