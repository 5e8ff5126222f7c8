package io.bellows.aws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.Fault;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.Property;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.sandbox.Hosted;
import io.bellows.testing.Rig;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The control loop on EMR, through the handler. */
class LoopTest {
    @AutoClose
    final Rig rig = new Rig(Cloud.EMR);

    private List<Integer> targets() {
        return rig.resizes().stream()
                .map(call -> call.body().at("/InstanceGroups/0/InstanceCount").asInt())
                .toList();
    }

    private Hosted fleet(int onDemand, int spot, int weight, int tasks) {
        return rig.host(
                new ClusterModel("j-A", Profile.EMR, rig.birth())
                        .withPool("if-C/on-demand", Role.CORE, Market.ON_DEMAND, 2, 1)
                        .withPool("if-T/on-demand", Role.TASK, Market.ON_DEMAND, onDemand, weight)
                        .withPool("if-T/spot", Role.TASK, Market.SPOT, spot, weight),
                tasks);
    }

    @Test
    void ticksKeepSteppingOneStepACooldownAfterAnAlarmFiredOnce() {
        rig.cluster("j-A", 0, 999);
        rig.alarm("j-A");
        rig.ticks(59);
        assertThat(targets()).containsExactly(2, 4, 6, 8, 10, 12);
    }

    @Test
    void oneDatapointGivesOneAction() {
        rig.policy(
                "{max: 20, rules: [{when: {metric: YARNMemoryAvailablePercentage, above: 75}, remove: 1, cooldown: 0s}]}");
        rig.cluster("j-A", 9, 0).model().reporting(false);
        rig.ticks(8);
        assertThat(targets()).containsExactly(8);
    }

    @Test
    void concurrentAndRepeatedEventsAndAColdStartGiveOneResize() {
        rig.cluster("j-A", 4, 999);
        ExecutorService threads = Executors.newFixedThreadPool(4);
        IntStream.range(0, 4)
                .mapToObj(n -> CompletableFuture.runAsync(() -> rig.coldStart().handle(rig.alarmFor("j-A")), threads))
                .toList()
                .forEach(CompletableFuture::join);
        threads.shutdown();
        rig.after(6).alarm("j-A");
        assertThat(rig.after(1)
                        .coldStart()
                        .handle(rig.alarmFor("j-A"))
                        .at("/decisions/0/reason")
                        .asText())
                .isEqualTo("cooldown");
        assertThat(targets()).containsExactly(6);
    }

    @Test
    void aPassThatLosesTheRaceForTheStateSendsNothing() {
        rig.cluster("j-A", 2, 99);
        rig.sandbox.fail("dynamodb:PutItem", 400, "ConditionalCheckFailedException");
        assertThat(rig.reason("j-A")).isEqualTo("concurrent-pass");
        assertThat(rig.resizes()).isEmpty();
    }

    @Test
    void aDeniedReadIsACloudErrorThatNamesThePermission() {
        rig.cluster("j-A", 2, 99);
        rig.sandbox.fail("elasticmapreduce:ListInstanceGroups", 400, "AccessDeniedException");
        JsonNode decision = rig.alarm("j-A");
        assertThat(decision.path("reason").asText()).isEqualTo("cloud-error");
        assertThat(decision.path("error").asText()).contains("ListInstanceGroups was denied");
    }

    @Test
    void nodesOnOrderCount() {
        WorkerPool pool = rig.cluster("j-A", 4, 999).model().pool("ig-TASK");
        pool.supply(4);
        pool.resize(10, Duration.ZERO);
        assertThat(IntStream.range(0, 4).mapToObj(n -> rig.after(5).reason("j-A")))
                .containsOnly("resize-in-progress");
    }

    @Test
    void holdsAndSaysSoWhenTheDataIsStaleOrAbsent() {
        rig.cluster("j-A", 4, 0).model().reporting(false);
        assertThat(rig.after(19).alarm("j-A").path("explanation").asText()).contains("stale", "19m old");
        assertThat(rig.after(60).reason("j-A")).isEqualTo("stale-data");
    }

    @Test
    void theTickRestoresTheMinimumWithoutAnAlarmOrMetrics() {
        rig.policy("{min: 5, max: 9}");
        rig.cluster("j-A", 2, 0);
        rig.sandbox.fail("cloudwatch:GetMetricData", 403, "AccessDenied");
        rig.tick();
        assertThat(targets()).containsExactly(5);
    }

    @Test
    void aBurstTakesALongDrainBack() {
        rig.policy(Rig.RULES + "shuffle: remote");
        ClusterModel model = rig.cluster("j-A", 4, 6).model();
        rig.alarm("j-A");
        assertThat(rig.resizes()
                        .get(0)
                        .body()
                        .at("/InstanceGroups/0/ShrinkPolicy/DecommissionTimeout")
                        .asInt())
                .isEqualTo(7200);
        model.load(99, Duration.ofHours(1));
        rig.ticks(7);
        assertThat(targets()).containsExactly(0, 2);
        assertThat(model.pool("ig-TASK").nodes()).isEqualTo(4);
        assertThat(model.tasksKilled()).isZero();
    }

    @Test
    void aFleetProvisionedAboveItsTargetHasSettled() {
        assertThat(fleet(16, 0, 3, 0).model().pool("if-T/on-demand").running()).isEqualTo(18);
        JsonNode decision = rig.alarm("j-A");
        assertThat(decision.at("/targets/if-T~1on-demand").asInt()).isEqualTo(12);
        assertThat(decision.path("notes").toString()).contains("fleets take no timeout");
    }

    @Test
    void anEmptyPoolGrowsByAtLeastOneNode() {
        rig.policy(Rig.RULES.replace("add: 2", "add: 20%"));
        rig.cluster("j-A", 0, 99);
        rig.alarm("j-A");
        assertThat(targets()).containsExactly(1);
    }

    @Test
    void anAlarmForAGoneClusterIsAcknowledged() {
        rig.cluster("j-A", 2, 99).state("TERMINATED");
        assertThat(List.of(rig.reason("j-A"), rig.reason("j-UNKNOWN"))).containsOnly("cluster-gone");
    }

    @Test
    void aDeniedResizeNamesThePermissionAndStartsNoCooldown() {
        rig.cluster("j-A", 2, 99);
        rig.sandbox.fail("elasticmapreduce:ModifyInstanceGroups", 400, "AccessDeniedException");
        assertThat(rig.alarm("j-A").path("error").asText())
                .contains("elasticmapreduce:ModifyInstanceGroups was denied");
        rig.sandbox.mend();
        assertThat(rig.alarm("j-A").path("outcome").asText()).isEqualTo("accepted");
    }

    @Test
    void aFleetIsSentBothTargetsTheZeroToo() {
        fleet(4, 0, 1, 99);
        rig.alarm("j-A");
        assertThat(rig.resizes().get(0).body().toString())
                .contains("\"TargetOnDemandCapacity\":6", "\"TargetSpotCapacity\":0", "\"TimeoutDurationMinutes\":20");
    }

    @Test
    void aFleetThatSwapsMarketsIsInProgressUntilEachReachesItsTarget() {
        ClusterModel model = fleet(2, 2, 1, 99).model();
        model.pool("if-T/spot").resize(0, Duration.ofHours(1));
        model.pool("if-T/on-demand").resize(4, Duration.ZERO);
        assertThat(rig.alarm("j-A").path("explanation").asText())
                .contains("if-T/on-demand runs 2 of 4", "if-T/spot is draining from 2 to 0");
    }

    @Test
    void coreStopsAtTheReplicationFactorAndSaysWhy() {
        rig.policy(Rig.RULES + "pools: [{role: core}]");
        rig.host(
                        new ClusterModel("j-A", Profile.EMR, rig.birth())
                                .withPool("ig-CORE", Role.CORE, Market.ON_DEMAND, 5, 1),
                        0)
                .property(Property.REPLICATION, "2");
        assertThat(rig.alarm("j-A").path("explanation").asText()).contains("stops at 2", "HDFS replication", "5 → 2");
    }

    @Test
    void reportsAnOutsideResetGrowsFromTheLiveSizeAndDoesNotFightInALoop() {
        ClusterModel model = rig.cluster("j-A", 10, 999).model();
        rig.alarm("j-A");
        List<JsonNode> answers = IntStream.range(0, 4)
                .mapToObj(round -> {
                    rig.after(1).alarm("j-A");
                    model.pool("ig-TASK").resize(5, Duration.ZERO);
                    return rig.after(5).alarm("j-A");
                })
                .toList();
        assertThat(answers.get(0).path("notes").toString()).contains("Someone else resized ig-TASK from 12 to 5");
        assertThat(targets()).containsExactly(12, 7, 7);
        assertThat(answers.get(3).path("reason").asText()).isEqualTo("contested");
    }

    @ParameterizedTest
    @CsvSource({"shadow,live", "live,shadow", "live,paused", "live,misspelt"})
    void neitherShadowModeNorARestrainingTagResizes(String deployment, String tag) {
        rig.settings.put(Settings.MODE, deployment);
        rig.cluster("j-A", 2, 99).model().withTag(Description.MODE_TAG, tag);
        assertThat(rig.reason("j-A")).isEqualTo(tag.equals("paused") ? "paused" : "rule-fired");
        assertThat(rig.resizes()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"ComputeLimits\": {}}", "{\"Rules\": []}"})
    void aClusterUnderANativeAutoscalerIsOnlyObserved(String policy) {
        rig.cluster("j-A", 2, 99).nativePolicy(policy);
        assertThat(rig.reason("j-A")).isEqualTo("native-autoscaler");
        rig.ticks(6);
        assertThat(rig.resizes()).isEmpty();
    }

    @Test
    void withoutAStoreLiveModeHoldsAndSaysWhatToSetWhileShadowModeDecides() {
        rig.settings.remove(Settings.STATE);
        ClusterModel model = rig.cluster("j-A", 2, 99).model();
        assertThat(rig.alarm("j-A").path("error").asText()).contains("BELLOWS_STATE must be set");
        model.withTag(Description.MODE_TAG, "shadow");
        assertThat(rig.reason("j-A")).isEqualTo("rule-fired");
        assertThat(rig.resizes()).isEmpty();
    }

    @Test
    void aResizeWithAnUnknownOutcomeIsRetriedByLambdaButNotSentAgainWithinItsLease() {
        rig.cluster("j-A", 2, 99);
        rig.sandbox.fail("elasticmapreduce:ModifyInstanceGroups", 500, "InternalServerError");
        assertThatThrownBy(() -> rig.alarm("j-A")).isInstanceOf(Fault.class);
        rig.sandbox.mend();
        assertThat(rig.after(1).reason("j-A")).isEqualTo("resize-unconfirmed");
        assertThat(rig.after(5).reason("j-A")).isEqualTo("rule-fired");
    }

    @Test
    void readsEveryPageOfGroupsAndAllMetricsInOneCall() {
        rig.policy(
                "{max: 9, pools: [{name: g11}], rules: [{when: {metric: Queued, namespace: Trino, statistic: maximum, dimensions: {Cluster: '${emr.clusterId}'}, above: 3}, add: 1}]}");
        ClusterModel model = new ClusterModel("j-A", Profile.EMR, rig.birth());
        IntStream.range(0, 12).forEach(n -> model.withPool("ig-G" + n, Role.TASK, Market.SPOT, 0, 1));
        model.publish("Trino:Queued", 4);
        rig.host(model, 0);
        assertThat(rig.alarm("j-A").path("targets").toString()).isEqualTo("{\"ig-G11\":1}");
        assertThat(rig.calls("cloudwatch:.*")).hasSize(1);
    }

    @Test
    void demandLearnsTheNodeSizeFromCloudWatch() {
        rig.policy("{max: 50, demand: balanced}");
        rig.cluster("j-A", 2, 200);
        assertThat(rig.alarm("j-A").path("explanation").asText())
                .startsWith("demand: 4 nodes in use")
                .contains("backlog of 21");
    }
}
