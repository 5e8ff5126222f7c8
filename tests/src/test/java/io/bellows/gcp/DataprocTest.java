package io.bellows.gcp;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.json.Json;
import io.bellows.core.store.Store;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.sandbox.WatchedSandbox;
import io.bellows.testing.Rig;
import io.bellows.testing.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class DataprocTest {
    @AutoClose
    final Rig rig = new Rig(Cloud.DATAPROC);

    static List<Path> ours() throws IOException {
        return Samples.files(Path.of("events/gcp"), ".*\\.json");
    }

    private JsonNode publish(int minutesAgo, double value) {
        return rig.handler()
                .handle("{\"cluster\": \"dataproc:sandbox/local/a\", \"time\": \""
                        + rig.clock.instant().minusSeconds(60L * minutesAgo) + "\", \"metrics\": {\"Queued\": " + value
                        + ", \"Unread\": 1}}")
                .at("/decisions/0");
    }

    @ParameterizedTest
    @MethodSource("ours")
    void everyShippedEventLeadsToADecision(Path event) throws IOException {
        rig.after(6).cluster("analytics", 2, 99);
        assertThat(rig.handler().handle(Files.readString(event)).findValuesAsText("action"))
                .containsExactly("scale-out");
    }

    @Test
    void aShrinkSendsTheTimeoutAndTouchesOnlyTheCount() {
        rig.cluster("a", 10, 12);
        rig.alarm("a");
        WatchedSandbox.Received update = rig.resizes().get(0);
        assertThat(update.query())
                .containsEntry("gracefulDecommissionTimeout", "7200s")
                .containsEntry("updateMask", "config.secondaryWorkerConfig.numInstances")
                .containsKey("requestId");
        assertThat(update.body().toString()).isEqualTo("{\"config\":{\"secondaryWorkerConfig\":{\"numInstances\":6}}}");
        assertThat(rig.calls("dataproc.operations.*")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"2.2.40-debian12,1", "2.1.5-debian11,1", "2.0.56-debian10,0"})
    void aBurstCancelsTheDrainOnImagesThatCanAndIsReportedOnOthers(String image, int cancels) {
        ClusterModel model = rig.cluster("a", 10, 12).image(image).model();
        rig.alarm("a");
        rig.ticks(5);
        model.load(999, Duration.ofHours(1));
        rig.ticks(9);
        assertThat(rig.calls(".*cancel")).hasSize(cancels);
        assertThat(rig.resizes()).hasSize(1 + cancels);
        assertThat(model.pool("secondary").requested()).isEqualTo(cancels == 1 ? 12 : 6);
        assertThat(rig.log.stream()
                        .anyMatch(record -> record.path("reason").asText().equals("drain-blocks-growth")))
                .isEqualTo(cancels == 0);
        assertThat(model.tasksKilled()).isZero();
    }

    @Test
    void findsAndCancelsADrainWhoseOperationItDoesNotKnow() {
        rig.cluster("a", 10, 999).model().updates().start("by-hand", Map.of("secondary", 6), Duration.ofHours(1));
        assertThat(rig.alarm("a").path("outcome").asText()).isEqualTo("accepted");
        assertThat(rig.calls("dataproc.operations.*"))
                .extracting(WatchedSandbox.Received::action)
                .containsExactly("dataproc.operations.list", "dataproc.operations.cancel");
    }

    @Test
    void aNewClusterWithoutMetricsIsNotIdle() {
        rig.host(ClusterModel.standard("a", Profile.DATAPROC, rig.clock.instant(), 9), 0);
        assertThat(rig.reason("a")).isEqualTo("stale-data");
    }

    @Test
    void aClusterMadeAgainUnderTheSameNameHasFreshState() {
        rig.cluster("a", 2, 99);
        rig.alarm("a");
        rig.cluster("a", 2, 99);
        assertThat(rig.reason("a")).isEqualTo("rule-fired");
    }

    @Test
    void aFailedOperationIsReportedAndStartsNoCooldown() {
        ClusterModel model = rig.cluster("a", 2, 99).model();
        rig.alarm("a");
        model.updates().fail("Quota exceeded");
        assertThat(rig.after(1).alarm("a").path("error").asText()).contains("Quota exceeded");
        assertThat(rig.after(1).reason("a")).isEqualTo("rule-fired");
    }

    @Test
    void anOrderThatCannotBeWithdrawnIsReportedAsStuck() {
        rig.cluster("a", 2, 99).model().pool("secondary").supply(2);
        rig.alarm("a");
        assertThat(rig.after(21).alarm("a").at("/sizes/stuck").asBoolean()).isTrue();
        assertThat(rig.resizes()).hasSize(1);
    }

    @Test
    void enhancedFlexibilityModeShrinksOnlySecondariesWithATimeoutOfZero() {
        rig.policy(Rig.RULES + "pools: [{role: secondary}, {role: primary}]");
        rig.cluster("a", 1, 0)
                .property("dataproc:efm.spark.shuffle", "primary-worker")
                .model()
                .pool("primary")
                .resize(5, Duration.ZERO);
        JsonNode decision = rig.after(3).alarm("a");
        assertThat(decision.path("targets").toString()).isEqualTo("{\"secondary\":0}");
        assertThat(decision.path("notes").toString()).contains("timeout of zero");
        assertThat(rig.resizes().get(0).query()).containsEntry("gracefulDecommissionTimeout", "0s");
    }

    @Test
    void aRefusalBecauseOfAnotherUpdateIsBusyNotAnError() {
        rig.cluster("a", 2, 99);
        rig.sandbox.fail("dataproc.clusters.update", 409, "ABORTED");
        JsonNode answer = rig.alarm("a");
        assertThat(List.of(answer.path("outcome").asText(), answer.path("error").asText()))
                .containsExactly("busy", "");
    }

    @Test
    void duplicateLateAndOutOfOrderMetricMessagesDoNoHarmAndAreNotKeptForever() {
        rig.policy("{max: 9, rules: [{when: {metric: Queued, above: 5, for: 10m}, add: 1}]}");
        rig.cluster("a", 2, 0);
        assertThat(Stream.of(publish(0, 9), publish(0, 9), publish(500, 9), publish(5, 9), publish(5, 9)))
                .extracting(pass -> pass.path("action").asText())
                .containsExactly("hold", "hold", "hold", "scale-out", "hold");
        String id = rig.alarm("a").path("cluster").asText();
        Store store = rig.handler().deployment().store().orElseThrow();
        Supplier<JsonNode> kept =
                () -> Json.parse(store.read(id).orElseThrow().document()).at("/content/kept");
        assertThat(kept.get().fieldNames()).toIterable().containsExactly("Queued");
        rig.after(60).tick();
        assertThat(kept.get()).isEmpty();
    }

    @Test
    void aSnapshotTooLargeForALogEntryIsLeftOutAndTheDecisionIsNot() {
        rig.policy(IntStream.range(0, 20)
                .mapToObj(n -> "{name: r" + n + ", when: {metric: custom.googleapis.com/m" + n
                        + ", above: 5, for: 3h}, add: 1}")
                .collect(joining(", ", "{max: 9, rules: [", "]}")));
        ClusterModel model = rig.cluster("a", 2, 0).model();
        IntStream.range(0, 20).forEach(n -> model.publish("custom.googleapis.com/m" + n, 1));
        rig.after(10).alarm("a");
        rig.after(180).alarm("a");
        assertThat(rig.log).extracting(record -> record.has("snapshot")).containsExactly(true, false);
        assertThat(rig.log.get(1).toString())
                .contains("\"snapshotOmitted\":true", "\"wanted\":2")
                .hasSizeLessThan(2000);
    }

    @Test
    void readsACustomMetricTypeAndThePendingRatioUnderEmrsName() {
        rig.policy(
                "{max: 9, rules: [{when: {metric: custom.googleapis.com/queue, above: 5}, add: 3}, {when: {metric: ContainerPendingRatio, above: 0.75}, add: 1}]}");
        rig.cluster("a", 2, 64).model().publish("custom.googleapis.com/queue", 7);
        assertThat(rig.after(6).alarm("a").path("steps").findValuesAsText("detail"))
                .anyMatch(step -> step.contains("queue was 7"))
                .anyMatch(step -> step.contains("ContainerPendingRatio was 1"));
    }

    @Test
    void aTickVisitsEveryPageOfLabelledClusters() {
        IntStream.range(0, 25).forEach(n -> rig.cluster("c" + n, 2, 99));
        rig.sandbox.add(ClusterModel.standard("unlabelled", Profile.DATAPROC, rig.birth(), 2));
        assertThat(rig.tick().path("decisions").findValuesAsText("outcome"))
                .hasSize(25)
                .containsOnly("accepted");
    }
}
