package io.bellows.gcp;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.ClusterRef;
import io.bellows.core.cloud.Description;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.testing.Rig;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Dataproc and Pub/Sub do that a simpler stand-in would hide. */
class DataprocBehaviourTest {
    @AutoClose
    final Rig rig = new Rig(Cloud.DATAPROC);

    @Test
    void aLastingFailureIsAcknowledgedAndAnOldTickIsDropped() {
        rig.cluster("a", 2, 99);
        String tick = "{\"message\": {\"attributes\": {\"tick\": \"1\"}, \"publishTime\": \"%s\"}}";
        assertThat(rig.handler()
                        .handle(tick.formatted("2026-03-01T14:00:00.123Z"))
                        .has("ignored"))
                .isTrue();
        rig.sandbox.fail("dataproc.clusters.list", 403, "PERMISSION_DENIED");
        assertThat(rig.handler()
                        .handle(tick.formatted(rig.clock.instant()))
                        .path("cause")
                        .asText())
                .isEqualTo("permission");
        assertThat(rig.log).noneMatch(record -> record.has("heartbeat"));
    }

    @Test
    void anOperationThatCannotBeReadDoesNotStopThePass() {
        rig.cluster("a", 2, 99);
        rig.alarm("a");
        rig.network().rewrite("/operations/", body -> "<html>");
        JsonNode decision = rig.after(1).alarm("a");
        assertThat(decision.path("reason").asText()).isEqualTo("resize-in-progress");
        assertThat(decision.path("notes").toString()).contains("last operation is not known");
    }

    @Test
    void onlyAConcurrentUpdateIsBusyAndGooglesWordsAreShown() {
        rig.cluster("a", 2, 99);
        rig.sandbox.fail("dataproc.clusters.update", 400, "FAILED_PRECONDITION");
        assertThat(rig.alarm("a").path("outcome").asText()).isEqualTo("rejected");
        rig.sandbox.fail("dataproc.clusters.update", 409, "ABORTED");
        JsonNode busy = rig.alarm("a");
        assertThat(busy.path("outcome").asText()).isEqualTo("busy");
        assertThat(busy.path("notes").toString()).contains("told to fail");
    }

    @Test
    void allowingZeroWorkersDoesNotMakeAClusterSingleNode() {
        rig.cluster("a", 2, 99).property("dataproc:dataproc.allow.zero.workers", "true");
        assertThat(rig.reason("a")).isEqualTo("rule-fired");
    }

    @Test
    void growthPastAQuotaAsksForWhatFits() {
        rig.policy("{min: 12, max: 20}");
        WorkerPool pool = rig.cluster("a", 2, 0).machineQuota(7).model().pool("secondary");
        rig.ticks(10);
        assertThat(pool.running()).isEqualTo(5);
        assertThat(rig.resizes()).hasSize(2);
        assertThat(rig.alarm("a").path("notes").toString()).contains("a quota leaves secondary room for only 5");
    }

    @ParameterizedTest
    @CsvSource({"ERROR,clusters diagnose a", "ERROR_DUE_TO_UPDATE,clusters/a:repair"})
    void aClusterInErrorIsStuckAndTheDecisionSaysWhatToRun(String state, String command) {
        rig.cluster("a", 2, 99).state(state);
        assertThat(rig.alarm("a").path("explanation").asText()).contains(command);
        assertThat(rig.log.get(0).path("stuck").asInt()).isOne();
    }

    @Test
    void onDemandWorkersStayOnDemandWhileThereAreNone() {
        rig.policy(Rig.RULES + "pools: [{market: on-demand}]");
        ClusterModel model = rig.host(
                        new ClusterModel("a", Profile.DATAPROC, rig.birth())
                                .withPool("primary", Role.CORE, Market.ON_DEMAND, 2, 1)
                                .withPool("secondary", Role.TASK, Market.ON_DEMAND, 2, 1),
                        0)
                .model();
        rig.ticks(3);
        assertThat(model.pool("secondary").nodes()).isZero();
        model.load(99, Duration.ofHours(1));
        rig.ticks(9);
        assertThat(model.pool("secondary").requested()).isEqualTo(2);
    }

    @Test
    void yarnIsReadThroughTheGatewayAndTheTokenGoesNowhereElse() throws IOException {
        rig.settings.remove(Settings.YARN);
        rig.policy(Rig.RULES + "readYarn: true");
        ClusterRef ref = rig.cluster("a", 2, 99).gateway().ref();
        rig.alarm("a");
        assertThat(rig.log.get(0).at("/snapshot/nodes")).hasSize(4);
        Description cluster =
                rig.handler().deployment().clusters().describe(ref).orElseThrow();
        assertThat(new Google(new Settings(rig.settings))
                        .gatewayHeaders(cluster, URI.create("http://127.0.0.1:1/yarn/")))
                .isEmpty();
    }
}
