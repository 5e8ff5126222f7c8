package io.bellows.aws;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.ClusterRef;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.Property;
import io.bellows.core.operator.Operator;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.sandbox.WatchedSandbox;
import io.bellows.testing.Rig;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.emr.EmrClient;

/** What EMR does that a simpler stand-in would hide. */
class EmrBehaviourTest {
    private static final String SPOT_FIRST = "orderTimeout: 10m\npools: [{market: spot}, {market: on-demand}]\n";

    @AutoClose
    final Rig rig = new Rig(Cloud.EMR);

    private ClusterModel fleet(int spot) {
        return rig.host(
                        new ClusterModel("j-A", Profile.EMR, rig.birth())
                                .withPool("if-T/on-demand", Role.TASK, Market.ON_DEMAND, 0, 1)
                                .withPool("if-T/spot", Role.TASK, Market.SPOT, spot, 1),
                        0)
                .model();
    }

    private EmrClient emr() {
        return new Aws(new Settings(rig.settings)).emr.getValue();
    }

    @Test
    void aPassListsAFleetOnceAlthoughItResizesIt() {
        WorkerPool spot = rig.host(
                        new ClusterModel("j-A", Profile.EMR, rig.birth())
                                .withPool("if-T/spot", Role.TASK, Market.SPOT, 2, 1),
                        99)
                .model()
                .pool("if-T/spot");
        AtomicInteger listings = new AtomicInteger();
        rig.sandbox.throttle(action -> action.endsWith("ListInstanceFleets") && listings.incrementAndGet() > 1);

        rig.alarm("j-A");
        assertThat(listings).hasValue(1);
        assertThat(spot.requested()).isEqualTo(4);
    }

    @Test
    void theSandboxsFleetsResizeInSequenceAndTimeOut() {
        ClusterModel model = fleet(2);
        WorkerPool spot = model.pool("if-T/spot");
        model.load(2, Duration.ofMinutes(30));
        model.advanceTo(rig.clock.instant());
        spot.supply(5);
        model.fleetOf(spot).request(Map.of(spot.id(), 1), Duration.ofHours(1), null);
        model.fleetOf(spot).request(Map.of(spot.id(), 9), Duration.ofHours(1), Duration.ofMinutes(10));
        model.advanceTo(rig.after(29).clock.instant());
        assertThat(List.of(spot.nodes(), model.fleetOf(spot).target(spot))).containsExactly(2, 9);
        model.advanceTo(rig.after(12).clock.instant());
        assertThat(List.of(spot.running(), model.fleetOf(spot).target(spot))).containsExactly(5, 5);
    }

    @ParameterizedTest
    @ValueSource(strings = {Rig.RULES, "{max: 20, demand: balanced}", "{max: 20, demand: balanced, readYarn: true}"})
    void aFleetsGrowthNeverSitsBehindADrainOfBusyNodes(String policy) {
        rig.policy(policy);
        ClusterModel model = fleet(8);
        WorkerPool spot = model.pool("if-T/spot");
        model.load(6, Duration.ofHours(9));
        rig.after(7).ticks(50);
        assertThat(spot.running()).isEqualTo(6);
        model.load(300, Duration.ofHours(1));
        rig.ticks(15);
        assertThat(spot.running()).isGreaterThan(6);
        assertThat(model.tasksKilled()).isZero();
    }

    @Test
    void anEventThatReportsAShortageFallsBackAtOnceAndAnOldOneDoesNot() {
        rig.policy("min: 6\nmax: 9\n" + SPOT_FIRST);
        rig.host(
                        new ClusterModel("j-A", Profile.EMR, rig.birth())
                                .withPool("ig-SPOT", Role.TASK, Market.SPOT, 2, 1)
                                .withPool("ig-BACKUP", Role.TASK, Market.ON_DEMAND, 0, 1),
                        0)
                .model()
                .pool("ig-SPOT")
                .supply(2);
        rig.alarm("j-A");
        String event = """
                {"source": "aws.emr", "detail-type": "EMR Instance Group Resize", "time": "%s", "detail": {"clusterId": "j-A",
                 "eventCode": "EC2 provisioning - Insufficient Instance Capacity", "message": "Instance Group ig-SPOT is short"}}""";
        rig.after(1).handler().handle(event.formatted("2026-03-02T08:55:00Z"));
        assertThat(rig.resizes()).hasSize(1);
        assertThat(rig.handler()
                        .handle(event.formatted(rig.clock.instant()))
                        .at("/decisions/0/targets")
                        .toString())
                .isEqualTo("{\"ig-SPOT\":2,\"ig-BACKUP\":4}");
    }

    @Test
    void anAllocationStrategyGoesBackInTheSpellingThatEmrTakes() {
        fleet(2).load(99, Duration.ofHours(1));
        emr().modifyInstanceFleet(request -> request.clusterId("j-A")
                .instanceFleet(fleet -> fleet.instanceFleetId("if-T")
                        .targetOnDemandCapacity(0)
                        .targetSpotCapacity(2)
                        .resizeSpecifications(both -> both.onDemandResizeSpecification(
                                onDemand -> onDemand.allocationStrategy("lowest-price")))));
        assertThat(rig.after(7).alarm("j-A").path("outcome").asText()).isEqualTo("accepted");
        assertThat(rig.resizes().get(1).body().findValuesAsText("AllocationStrategy"))
                .containsExactly("lowest-price");
    }

    @Test
    void nodeListsAreSentOnlyToNameNodesOrToClearThem() {
        rig.policy("{min: 3, max: 3, readYarn: true}");
        rig.cluster("j-A", 2, 0);
        for (int size : List.of(3, 1, 2, 4)) {
            rig.policy("{min: %d, max: %<d, readYarn: true}".formatted(size));
            rig.after(6).alarm("j-A");
        }
        assertThat(rig.resizes())
                .extracting(call -> Optional.ofNullable(call.body().findValue("InstancesToTerminate"))
                        .map(JsonNode::size)
                        .orElse(null))
                .containsExactly(null, 2, 0, null);
    }

    @Test
    void machinesAreRememberedAndAPassGoesOnWithoutThem() {
        rig.policy("{max: 20, demand: balanced, readYarn: true}");
        ClusterModel model = rig.cluster("j-A", 2, 26).model();
        IntStream.range(0, 3).forEach(look -> rig.after(1).alarm("j-A"));
        assertThat(rig.calls(".*ListInstances")).hasSize(1);
        model.pool("ig-TASK").resize(3, Duration.ZERO);
        model.load(200, Duration.ofHours(1));
        rig.sandbox.throttle(action -> action.endsWith("ListInstances"));
        JsonNode decision = rig.after(6).alarm("j-A");
        assertThat(decision.path("outcome").asText()).isEqualTo("accepted");
        assertThat(decision.path("notes").toString()).contains("ListInstances was throttled");
    }

    @Test
    void ticksBuyFiveMinuteMetricsOnlyWhenANewPointCanExistAndMissNone() {
        rig.policy("{max: 20, demand: balanced}");
        ClusterModel model = rig.cluster("j-A", 2, 26).model();
        rig.ticks(10);
        int before = rig.calls("cloudwatch:.*").size();
        rig.ticks(30);
        assertThat(rig.calls("cloudwatch:.*").size() - before).isBetween(12, 14);
        rig.after(1).tick();
        model.load(200, Duration.ofHours(1));
        rig.ticks(7);
        // It is sampled at 09:45, and reaches CloudWatch two minutes later.
        assertThat(rig.resizes())
                .extracting(WatchedSandbox.Received::time)
                .containsExactly(Instant.parse("2026-03-02T09:47:00Z"));
    }

    @Test
    void onlyAnUnknownClusterIsGoneAndAFailedReadIsStored() {
        ClusterRef ref = rig.cluster("j-A", 2, 20).ref();
        rig.alarm("j-A");
        rig.sandbox.fail("elasticmapreduce:DescribeCluster", 400, "InvalidRequestException");
        assertThat(rig.reason("j-A")).isEqualTo("cloud-error");
        rig.sandbox.mend();
        assertThat(new Operator(rig.handler().deployment())
                        .status(ref)
                        .problem()
                        .orElseThrow())
                .contains("DescribeCluster was refused");
    }

    @Test
    void aTagAndACustomMetricCanBePutThroughTheApi() {
        rig.policy("{max: 9, rules: [{when: {metric: Q, namespace: N, above: 3}, add: 1}]}");
        rig.sandbox.add(ClusterModel.standard("j-A", Profile.EMR, rig.birth(), 1));
        emr().addTags(request -> request.resourceId("j-A")
                .tags(tag -> tag.key(Description.POLICY_TAG).value("test")));
        new Aws(new Settings(rig.settings))
                .cloudWatch
                .getValue()
                .putMetricData(request -> request.namespace("N")
                        .metricData(datum -> datum.metricName("Q")
                                .value(5.0)
                                .dimensions(pair -> pair.name("JobFlowId").value("j-A"))));
        assertThat(rig.after(5).reason("j-A")).isEqualTo("rule-fired");
    }

    @ParameterizedTest
    @CsvSource({"emr-7.2.0,1", "emr-7.3.0,3", "emr-spark-8.0.0,3"})
    void fromRelease73ASecurityConfigurationMayMeanTls(String release, int addresses) {
        assertThat(Property.resourceManagers(
                        Map.of(Property.RELEASE, release, Property.SECURITY_CONFIGURATION, "s"), "m"))
                .hasSize(addresses)
                .endsWith("http://m:8088");
    }

    @Test
    void aResourceManagerWithoutPendingMemoryGivesItsBacklogByCount() {
        rig.policy("{max: 20, demand: balanced, readYarn: true}");
        rig.cluster("j-A", 1, 0).model().load(104, Duration.ofHours(1));
        rig.network().rewrite("/metrics", body -> body.replace("pendingMB", "unknownMB"));
        assertThat(rig.alarm("j-A").path("explanation").asText()).contains("backlog of 10");
    }

    @Test
    void primingRehearsesARequestAndStopsItBeforeItIsSent() {
        assertThat(Priming.run()).isTrue();
    }
}
