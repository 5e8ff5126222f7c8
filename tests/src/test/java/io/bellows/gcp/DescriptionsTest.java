package io.bellows.gcp;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.cloud.dataproc.v1.Cluster;
import com.google.cloud.dataproc.v1.ClusterOperationMetadata;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import io.bellows.core.ClusterRef;
import io.bellows.core.cloud.Description;
import io.bellows.core.json.Json;
import io.bellows.engine.Cloud;
import io.bellows.engine.Decision;
import io.bellows.engine.Engine;
import io.bellows.engine.Memory;
import io.bellows.engine.Point;
import io.bellows.engine.Pool;
import io.bellows.engine.Snapshot;
import io.bellows.policy.Metrics;
import io.bellows.policy.read.PolicyReader;
import io.bellows.testing.Rig;
import io.bellows.testing.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DescriptionsTest {
    @Test
    void reservedVcoresCountTowardTheTotalAndPendingOnesDoNot() {
        DataprocFigures.Type vcores = DataprocFigures.TYPES.stream()
                .filter(type -> type.supplies(Metrics.VCORES_TOTAL))
                .findFirst()
                .orElseThrow();
        assertThat(DataprocFigures.ofType(
                        vcores, Map.of("allocated", 8.0, "available", 4.0, "reserved", 2.0, "pending", 99.0)))
                .containsEntry(Metrics.VCORES_TOTAL, 14.0);
    }

    private static <B extends Message.Builder> B parse(String json, B builder) throws IOException {
        JsonFormat.parser()
                .ignoringUnknownFields()
                .usingTypeRegistry(JsonFormat.TypeRegistry.newBuilder()
                        .add(Cluster.getDescriptor())
                        .add(ClusterOperationMetadata.getDescriptor())
                        .build())
                .merge(json, builder);
        return builder;
    }

    private static Description describe(String json) throws IOException {
        return DataprocDescriptions.describe(
                ClusterRef.parse("dataproc:p/r/a"),
                parse(json, Cluster.newBuilder()).build(),
                null,
                Map.of(),
                List.of());
    }

    private static String sample(String name) throws IOException {
        return Files.readString(Samples.folder("gcp").resolve(name + ".json"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            status: {state: RUNNING}, config: {clusterType: SINGLE_NODE} | single-node
            status: {state: RUNNING}, config: {softwareConfig: {properties: {'dataproc:dataproc.allow.zero.workers': 'true'}}} | single-node
            status: {state: RUNNING}, virtualClusterConfig: {} | GKE
            status: {state: STOPPED} | STOPPED
            status: {state: ERROR_DUE_TO_UPDATE} | ERROR_DUE_TO_UPDATE
            status: {state: SOMETHING_NEW} | only a RUNNING one
            status: {state: RUNNING, substate: STALE_STATUS}, config: {secondaryWorkerConfig: {numInstances: 4}} | STALE_STATUS
            status: {state: RUNNING}, config: {autoscalingConfig: {policyUri: 'projects/p/native'}} | policy native scales
            status: {state: RUNNING}, config: {clusterType: ZERO_SCALE, secondaryWorkerConfig: {numInstances: 4}} | 4 → 0
            """)
    void eachSpecialClusterGetsTheRightActionOrAHoldThatSaysWhy(String fields, String explanation) throws IOException {
        Description cluster = describe("{" + fields + "}");
        Snapshot idle = Snapshot.of(
                Instant.EPOCH,
                cluster.cluster(),
                cluster.pools(),
                Map.of(Metrics.MEMORY_AVAILABLE_PERCENTAGE, List.of(new Point(Instant.EPOCH, 100, null))));
        Decision decision = Engine.decide(PolicyReader.read("p", Rig.RULES).orElseThrow(), idle, Memory.empty())
                .decision();
        assertThat(decision.explanation()).contains(explanation);
        assertThat(decision.acts()).isEqualTo(fields.contains("ZERO_SCALE"));
    }

    @Test
    void readsThePublishedClusters() throws IOException {
        Description standard = describe(sample("cluster-with-secondary"));
        assertThat(standard.pools())
                .extracting(pool -> pool.id() + " " + pool.running() + " " + pool.market() + " " + pool.nodeMemoryMb())
                .containsExactly("primary 2 ON_DEMAND 5736", "secondary 1 SPOT 5736");
        assertThat(standard.figures())
                .containsEntry(Metrics.MEMORY_AVAILABLE_PERCENTAGE, 100.0)
                .containsEntry(Metrics.PENDING_RATIO, 0.0);
        assertThat(standard.resourceManagers())
                .containsExactly("http://dataproccluster-a1-m.us-central1-c.c.p.internal:8088");
        // Its secondary workers are half the size of its primary ones, so YARN's total tells the size of neither.
        Pool smaller = describe(sample("cluster-flexible-vm-int-enums")).pools().get(1);
        assertThat(smaller.nodeMemoryMb()).isNull();
        assertThat(smaller.instanceTypes()).contains("n4-standard-2");
        assertThat(describe(sample("cluster-running-no-metrics")).figures())
                .doesNotContainKey(Metrics.MEMORY_AVAILABLE_PERCENTAGE);
        assertThat(describe(sample("cluster-native-policy")).cluster().nativeAutoscaler())
                .isNotNull();
        List<String> states = new ArrayList<>();
        for (JsonNode listed : Json.parse(sample("clusters-list")).path("clusters")) {
            states.add(describe(listed.toString()).cluster().state().code());
        }
        assertThat(states).hasSize(4).contains("running", "unavailable");
    }

    @Test
    void readsThePublishedOperations() throws IOException {
        assertThat(DataprocOperations.progress(Json.parse(sample("operation-update-pending")))
                        .done())
                .isFalse();
        assertThat(DataprocOperations.progress(Json.parse(sample("operation-update-done"))))
                .extracting("done", "failure")
                .containsExactly(true, null);
    }

    @Test
    void acknowledgesThePublishedAlertsAndEventsNoneOfWhichIsAboutDataproc() throws IOException {
        try (Rig rig = new Rig(Cloud.DATAPROC)) {
            for (Path file : Samples.files(Samples.folder("gcp"), "(alert-(open|closed|test)|cloudevent|pubsub).*")) {
                assertThat(rig.handler()
                                .handle(Files.readString(file))
                                .has(file.getFileName().toString().startsWith("alert") ? "ignored" : "malformed"))
                        .as("%s", file)
                        .isTrue();
            }
            assertThat(rig.calls(".*")).isEmpty();
        }
    }
}
