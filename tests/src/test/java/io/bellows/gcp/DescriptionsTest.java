package io.bellows.gcp;

import static org.assertj.core.api.Assertions.assertThat;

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
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DescriptionsTest {
    @Test
    void reservedVcoresCountTowardTheTotalAndPendingOnesDoNot() {
        String vcores = DataprocFigures.typeOf("VCoresTotal").orElseThrow();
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

    private static final String TWO_KINDS = """
  {status: {state: RUNNING}, config: {gceClusterConfig: {zoneUri: 'zones/r-c'}, masterConfig: {instanceNames: ['a-m']},
    workerConfig: {numInstances: 2, instanceNames: ['a-w-0', 'a-w-1'], machineTypeUri: 'machineTypes/n4-standard-4'},
    secondaryWorkerConfig: {numInstances: 2, instanceNames: ['a-sw-x'], %s}},
   metrics: {yarnMetrics: {'yarn-nodes-active': '3', 'yarn-memory-mb-total': '36000', 'yarn-memory-mb-available': '27000', 'yarn-memory-mb-allocated': '9000'}}}""";

    @Test
    void workersThatAreAlikeTakeTheirSizeFromYarnsTotal() throws IOException {
        Description cluster = describe(TWO_KINDS.formatted("preemptibility: SPOT"));
        assertThat(cluster.pools())
                .extracting(pool -> pool.id() + " " + pool.running() + " " + pool.market() + " " + pool.nodeMemoryMb())
                .containsExactly("primary 2 ON_DEMAND 12000", "secondary 1 SPOT 12000");
        assertThat(cluster.figures()).containsEntry(Metrics.MEMORY_AVAILABLE_PERCENTAGE, 75.0);
        assertThat(cluster.resourceManagers()).containsExactly("http://a-m.r-c.c.p.internal:8088");
    }

    @Test
    void yarnsTotalSaysNothingOfWorkersThatDiffer() throws IOException {
        Pool smaller = describe(TWO_KINDS.formatted(
                        "instanceFlexibilityPolicy: {instanceSelectionList: [{machineTypes: ['n4-standard-2']}]}"))
                .pools()
                .get(1);
        assertThat(smaller).extracting("nodeMemoryMb", "instanceTypes").containsExactly(null, List.of("n4-standard-2"));
    }

    @Test
    void anOperationIsDoneOnlyWhenItSaysSo() {
        assertThat(DataprocOperations.progress(Json.parse("{\"name\": \"o\"}")).done())
                .isFalse();
        assertThat(DataprocOperations.progress(Json.parse("{\"name\": \"o\", \"done\": true, \"response\": {}}")))
                .extracting("done", "failure")
                .containsExactly(true, null);
    }

    @Test
    void anAlertAboutSomethingElseIsAcknowledgedWithoutACall() {
        try (Rig rig = new Rig(Cloud.DATAPROC)) {
            assertThat(rig.handler()
                            .handle(
                                    "{\"incident\": {\"state\": \"open\", \"resource\": {\"type\": \"gce_instance\", \"labels\": {\"instance_id\": \"1\"}}}}")
                            .has("ignored"))
                    .isTrue();
            assertThat(rig.calls(".*")).isEmpty();
        }
    }
}
