package io.bellows.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.core.cloud.Property;
import io.bellows.core.operator.Doctor;
import io.bellows.core.operator.ManualResize;
import io.bellows.core.sources.trino.TrinoSource;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Worker;
import io.bellows.sandbox.Hosted;
import io.bellows.sandbox.WatchedSandbox;
import io.bellows.testing.FakeTrino;
import io.bellows.testing.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a policy that sets no safety option gets, through the real handlers. Safety must not stop the scaling. */
class DefaultsTest {
    private static final String BARE = "{max: 20, demand: balanced%s}";

    @AutoClose
    Rig rig;

    private Hosted idle(Cloud cloud, String policy) {
        rig = new Rig(cloud);
        rig.policy(policy);
        // Trino's port is one that this test serves, and nothing answers there as Trino does.
        rig.settings.put(TrinoSource.URL, rig.sandbox.url() + "/no-trino");
        return rig.cluster("j-a", 8, 0);
    }

    private String doctor(Hosted cluster) {
        return Doctor.examine(rig.handler().deployment(), cluster.ref()).toString();
    }

    @ParameterizedTest
    @CsvSource({"EMR,'',false", "DATAPROC,'',false", "EMR,', readYarn: false',true"})
    void yarnIsAskedWithoutBeingNamedAndSeesWorkThatTheCloudsMetricsDoNotShowYet(
            Cloud cloud, String setting, boolean shrinks) {
        idle(cloud, BARE.formatted(setting)).reachable(true).model().load(80, Duration.ofHours(1));
        assertThat(rig.alarm("j-a").path("action").asText().equals("scale-in")).isEqualTo(shrinks);
    }

    @Test
    void aSourceThatNeverAnsweredIsTriedEveryQuarterOfAnHourAndPagesNobody() {
        Hosted cluster = idle(Cloud.EMR, BARE.formatted(", min: 8"));
        rig.ticks(40);
        assertThat(rig.calls("yarn").stream().map(WatchedSandbox.Received::time).distinct())
                .hasSize(3);
        assertThat(rig.calls(".*ListInstances")).isEmpty();
        assertThat(rig.log).noneMatch(record -> !record.path("conditions").isEmpty());
        assertThat(doctor(cluster)).contains("YARN could not be read");
        cluster.reachable(true);
        rig.ticks(15);
        assertThat(rig.log.get(rig.log.size() - 2).at("/snapshot/nodes")).hasSize(10);
        assertThat(rig.calls(".*ListInstances")).hasSize(1);
    }

    @Test
    void aShrinkIsWorthAnotherTryAtOnce() {
        Hosted cluster = idle(Cloud.EMR, BARE.formatted(", min: 8"));
        rig.ticks(2);
        cluster.reachable(true).model().load(80, Duration.ofHours(1));
        rig.policy(BARE.formatted(""));
        rig.ticks(1);
        assertThat(cluster.model().pool("ig-TASK").requested()).isGreaterThanOrEqualTo(8);
    }

    @ParameterizedTest
    @CsvSource({
        "EMR,Trino,readTrino: false",
        "DATAPROC,TRINO,readTrino: false",
        "EMR,Presto,ignoreEngines: [presto]",
        "DATAPROC,PRESTO,ignoreEngines: [presto]",
        "EMR,HBase,ignoreEngines: [hbase]"
    })
    void anEngineThatCannotBeSeenHoldsEveryShrinkUntilThePolicyTakesTheWayOut(
            Cloud cloud, String engine, String wayOut) {
        Hosted cluster = idle(cloud, BARE.formatted("")).applications("Hadoop", engine);
        assertThat(rig.alarm("j-a").toString()).contains("unseen-work", wayOut, "\"conditions\":[]");
        assertThat(doctor(cluster)).contains(wayOut);
        rig.policy("max: 2");
        assertThat(rig.alarm("j-a").path("explanation").asText()).contains("maximum of 2", "cannot be met", wayOut);
        rig.policy(BARE.formatted(", " + wayOut));
        assertThat(rig.alarm("j-a").toString()).contains("scale-in");
    }

    @Test
    void trinoIsReadAndDrainedWhereItIsInstalledButDoesNotExcuseYarnsMissingMetrics() throws IOException {
        Hosted cluster = idle(Cloud.EMR, BARE.formatted("")).applications("Hadoop", "Trino");
        cluster.model().reporting(false);
        rig.after(60);
        try (FakeTrino trino = new FakeTrino(rig, cluster.model())) {
            rig.ticks(10);
            assertThat(rig.reason("j-a")).isEqualTo("stale-data");
            cluster.model().reporting(true);
            rig.ticks(25);
            assertThat(trino.puts).filteredOn(put -> put.endsWith("DRAINING")).hasSize(8);
            assertThat(cluster.model().pool("ig-TASK").running()).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({"3600,86400", "172800,172800"})
    void aTimeoutThatBellowsChoosesIsADayAndNeverShorterThanTheClustersOwn(String own, int sent) {
        Hosted cluster = idle(Cloud.EMR, Rig.RULES.replace("gracefulDecommissionTimeout: 2h", ""))
                .property(Property.DRAIN_TIMEOUT, own);
        assertThat(rig.alarm("j-a").path("gracefulDecommissionTimeoutSeconds").asInt())
                .isEqualTo(sent);
        assertThat(new ManualResize(rig.handler().deployment(), cluster.ref(), "ig-TASK", 0, Optional.empty()).drain())
                .contains(Duration.ofSeconds(sent));
    }

    @Test
    void aTimeoutThatTheUserWroteIsObeyedAndTheDecisionSaysWhatItMayEnd() {
        idle(Cloud.EMR, Rig.RULES);
        assertThat(rig.alarm("j-a").path("notes").toString()).contains("ends any task or driver", "11:00:00Z");
    }

    @ParameterizedTest
    @CsvSource({"true", "false"})
    void whereEmrDoesNotWaitForTasksOnlyIdleNodesGo(boolean route) {
        ClusterModel model = idle(Cloud.EMR, "{max: 1, shuffle: remote}")
                .scaleDown("TERMINATE_AT_INSTANCE_HOUR")
                .reachable(route)
                .model();
        model.load(5, Duration.ofHours(1));
        rig.after(10).ticks(5);
        assertThat(model.pool("ig-TASK").requested()).isBetween(3, 5);
        assertThat(model.pool("ig-TASK").joined()).noneMatch(Worker::draining);
        rig.after(70).ticks(2);
        assertThat(model.pool("ig-TASK").requested()).isOne();
    }
}
