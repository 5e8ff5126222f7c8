package io.bellows.core;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.Property;
import io.bellows.core.operator.Doctor;
import io.bellows.core.passes.Evaluation;
import io.bellows.core.passes.Evaluator;
import io.bellows.core.reports.Request;
import io.bellows.core.state.State;
import io.bellows.engine.Cloud;
import io.bellows.engine.Point;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.policy.Market;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import io.bellows.policy.read.PolicyReader;
import io.bellows.sandbox.Hosted;
import io.bellows.testing.Rig;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Figures that are incomplete on their way from the cloud to the engine. */
class PartialDataTest {
    @AutoClose
    Rig rig = new Rig(Cloud.EMR);

    private void onDataproc() {
        rig.close();
        rig = new Rig(Cloud.DATAPROC);
    }

    @Test
    void aSeriesThatCloudWatchMarksPartialBlocksAShrink() {
        rig.cluster("j-A", 6, 0);
        // In CBOR, the byte before a short text holds its length. The second query is the backlog's.
        rig.network()
                .rewrite("GetMetricData", body -> body.replace("m1jStatusCodehComplete", "m1jStatusCodekPartialData"));
        assertThat(rig.alarm("j-A").path("explanation").asText()).contains("only a part of ContainerPending");
        rig.network().mend();
        assertThat(rig.reason("j-A")).isEqualTo("rule-fired");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"executionErrors\": [{\"code\": 4}]", "\"unreachable\": [\"us-east1\"]"})
    void soDoesOneThatMonitoringCouldNotReadInFull(String field) {
        onDataproc();
        rig.cluster("a", 6, 0);
        rig.network().rewrite("containers", body -> "{" + field + "," + body.substring(1));
        assertThat(rig.alarm("a").path("explanation").asText()).contains("only a part of ContainerPending");
    }

    @Test
    void aBacklogThatTheCloudAlwaysPublishesAndDidNotBlocksAShrink() {
        rig.cluster("j-A", 6, 0);
        rig.network().rewrite("GetMetricData", body -> body.replaceFirst("(m1jStatusCodehCompletejTimestamp)s", "$1z"));
        assertThat(rig.alarm("j-A").path("explanation").asText()).contains("ContainerPending has no datapoint");
    }

    @Test
    void aFailedReadIsNotTheAbsenceThatMeansZero() {
        rig.policy("{max: 9, rules: [{when: {metric: Q, namespace: N, atMost: 0, missing: zero}, remove: 1}]}");
        rig.cluster("j-A", 6, 0);
        rig.sandbox.fail("cloudwatch:GetMetricData", 403, "AccessDenied");
        assertThat(rig.reason("j-A")).isEqualTo("stale-data");
        rig.sandbox.mend();
        assertThat(rig.reason("j-A")).isEqualTo("rule-fired");
    }

    @Test
    void aPeriodThatIsStillRunningFiresNoRuleButHoldsAShrink() {
        rig.policy("""
                max: 9
                rules: [{when: {metric: Q, namespace: N, statistic: maximum, below: 1}, remove: 1, cooldown: 0s}]
                holdScaleInWhile: [{metric: Running, namespace: N, above: 0}]""");
        ClusterModel model = ClusterModel.standard("j-A", Profile.EMR_YARN, rig.birth(), 6);
        model.publish("N:Q", 9);
        model.publish("N:Running", 0);
        rig.host(model, 0).model().publish("N:Q", 0);
        // The period from 09:05 is the first that is calm throughout.
        rig.ticks(9);
        assertThat(rig.resizes()).isEmpty();
        model.publish("N:Running", 2);
        assertThat(rig.after(1).reason("j-A")).isEqualTo("scale-in-held");
    }

    @Test
    void aGuardKeepsItsWholeWindowHoweverManyPointsArePublished() {
        Policy policy = PolicyReader.read("p", """
                max: 9
                rules: [{when: {metric: Q, statistic: maximum, atMost: 0}, remove: 1}]
                holdScaleInWhile: [{metric: Q, statistic: maximum, above: 0, for: 1h}]""").orElseThrow();
        Description cluster = rig.handler()
                .deployment()
                .clusters()
                .describe(rig.cluster("j-A", 6, 0).ref())
                .orElseThrow();
        Instant now = rig.clock.instant();
        List<Point> everySecond = IntStream.range(0, 3500)
                .mapToObj(back -> new Point(now.minusSeconds(3500 - back), back == 7 ? 1 : 0, 1))
                .toList();
        Evaluation seen = new Evaluator(rig.handler().deployment())
                .evaluate(
                        cluster.withPools(List.of(Pool.of("t", Role.TASK, Market.SPOT, 6, 6))),
                        policy,
                        State.BLANK.withKept(Map.of("Q", everySecond)),
                        Request.look(cluster.ref(), "test"),
                        now);
        assertThat(seen.decision().reason()).isEqualTo(Reason.SCALE_IN_HELD);
        assertThat(seen.state().kept().get("Q")).hasSizeLessThan(1500);
    }

    @Test
    void hostsThatMatchNoMachineAreNamedAndNothingGoes() {
        rig.policy(Rig.RULES + "readYarn: true");
        rig.cluster("j-A", 4, 0);
        rig.network().rewrite("/nodes", body -> body.replace("worker-", "renamed-"));
        JsonNode decision = rig.alarm("j-A");
        assertThat(decision.path("reason").asText()).isEqualTo("nodes-in-use");
        assertThat(decision.path("notes").toString()).contains("6 nodes that match no machine", "renamed-1");
    }

    @Test
    void doctorNamesSickNodesAndWarnsOfLabelsThatTheCloudsMetricsMayMiss() {
        Hosted cluster = rig.cluster("j-A", 4, 0).property(Property.NODE_LABELS, "true");
        Supplier<String> findings = () ->
                Doctor.examine(rig.coldStart().deployment(), cluster.ref()).toString();
        assertThat(findings.get()).contains("has node labels");
        rig.policy(Rig.RULES + "readYarn: true");
        rig.network().rewrite("/nodes", body -> body.replaceFirst("RUNNING", "UNHEALTHY"));
        assertThat(findings.get())
                .contains("1 of 6 nodes are unhealthy", "i-00000001")
                .doesNotContain("has node labels");
    }

    @Test
    void theThreeLinePolicyScalesAFleetWhoseMachinesDifferFromItsCoreNodes() {
        rig.policy("version: 1\nmax: 100\ndemand: balanced");
        rig.host(
                new ClusterModel("j-A", Profile.EMR, rig.birth())
                        .withPool("if-C/on-demand", Role.CORE, Market.ON_DEMAND, 2, 1)
                        .withPool("if-T/on-demand", Role.TASK, Market.ON_DEMAND, 0, 2)
                        .withPool("if-T/spot", Role.TASK, Market.SPOT, 2, 2),
                99);
        assertThat(rig.alarm("j-A").at("/targets/if-T~1spot").asInt()).isGreaterThan(2);
    }

    @Test
    void statingTheReplicationFactorLowersTheCoreFloor() {
        rig.policy("{max: 20, pools: [{role: core}], rules: [{when: {metric: IsIdle, above: 0}, remove: 20}]}");
        Hosted cluster = rig.host(
                new ClusterModel("j-A", Profile.EMR, rig.birth())
                        .withPool("ig-CORE", Role.CORE, Market.ON_DEMAND, 10, 1),
                0);
        rig.ticks(20);
        assertThat(cluster.model().pool("ig-CORE").requested()).isEqualTo(3);
        cluster.property(Property.REPLICATION, "1");
        rig.ticks(10);
        assertThat(cluster.model().pool("ig-CORE").requested()).isEqualTo(1);
    }
}
