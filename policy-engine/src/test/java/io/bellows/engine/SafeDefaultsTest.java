package io.bellows.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.engine.readings.YarnNode;
import io.bellows.policy.Market;
import io.bellows.policy.Metrics;
import io.bellows.policy.Role;
import io.bellows.policy.read.PolicyReader;
import io.bellows.policy.read.PolicyWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The protection that every policy has, from the cloud's totals alone. */
class SafeDefaultsTest {
    private static final String RULE = "{max: 50, rules: [{when: {metric: On, above: 0}, size: 0, cooldown: 0s}]%s}";
    private static final String DEMAND = "{max: 50, demand: balanced%s}";
    private static final String EMR_POLICY = """
   {"Constraints": {"MinCapacity": 0, "MaxCapacity": 9}, "Rules": [{"Name": "idle",
     "Action": {"SimpleScalingPolicyConfiguration": {"ScalingAdjustment": -1}},
     "Trigger": {"CloudWatchAlarmDefinition": {"MetricName": "On", "ComparisonOperator": "GREATER_THAN", "Threshold": 0, "Period": 300}}}]}""";

    private static Scene scene(String policy, int nodes) {
        return new Scene(policy.formatted(""), nodes).drainWaitsFor(Cluster.DrainWaitsFor.CONTAINERS);
    }

    /** Five minutes in which each application has a master, and each task takes half a node. */
    private static Decision look(Scene scene, int applications, int tasks) {
        int nodes = scene.pools.values().stream().mapToInt(Pool::running).sum();
        return scene.after(5)
                .metric("On", 1)
                .metric(Metrics.APPS_RUNNING, applications)
                .metric(Metrics.CONTAINERS_ALLOCATED, applications + tasks)
                .metric(Metrics.CONTAINERS_PENDING, 0)
                .metric(Metrics.MEMORY_ALLOCATED, tasks * Scene.NODE_MB / 2.0 + applications)
                .metric(Metrics.MEMORY_TOTAL, (double) nodes * Scene.NODE_MB)
                .decide();
    }

    private static int sizeAfter(Scene scene, int minutes, int applications, int tasks) {
        IntStream.range(0, minutes / 5).forEach(period -> look(scene.settle(), applications, tasks));
        return scene.size();
    }

    @ParameterizedTest
    @ValueSource(strings = {RULE, DEMAND})
    void theNodesThatAJobUsedStayWhileOneOfItsTasksRunsAndGoWhenOnlyMastersDo(String policy) {
        Scene scene = scene(policy, 20);
        assertThat(sizeAfter(scene, 10, 1, 9)).isEqualTo(20);
        assertThat(sizeAfter(scene, 300, 1, 1)).isEqualTo(9);
        assertThat(look(scene, 1, 1).explanation()).contains("9 nodes may hold shuffle data of a job that still runs");
        assertThat(sizeAfter(scene, 10, 1, 0)).isZero();
    }

    @Test
    void onceAnApplicationHasEndedTheNodesThatWereInUseStayForThreeQuartersOfAnHour() {
        Scene scene = scene(RULE, 40);
        sizeAfter(scene, 60, 2, 60);
        assertThat(look(scene, 2, 60).explanation()).contains("less than a quarter of the memory");
        assertThat(sizeAfter(scene, 35, 1, 2)).isEqualTo(29);
        assertThat(look(scene, 1, 2).nextActionAt()).isEqualTo(scene.now.plusSeconds(300));
        assertThat(sizeAfter(scene, 10, 1, 2)).isEqualTo(2);
    }

    @Test
    void aPauseBetweenTwoJobsThatIsShorterThanKeepShuffleForReleasesNothing() {
        Scene scene = scene(RULE.formatted(", keepShuffleFor: 15m"), 9);
        sizeAfter(scene, 60, 1, 18);
        assertThat(sizeAfter(scene, 10, 1, 0)).isEqualTo(9);
        assertThat(sizeAfter(scene, 5, 1, 0)).isZero();
    }

    @Test
    void remoteShuffleKeepsNoDataButWithoutADrainItKeepsANodeForEachContainer() {
        assertThat(sizeAfter(scene(RULE.formatted(", shuffle: remote"), 20), 5, 1, 4))
                .isZero();
        assertThat(sizeAfter(
                        scene(RULE.formatted(", shuffle: remote"), 20).trait("task", Pool.Trait.IMMEDIATE_REMOVAL),
                        5,
                        1,
                        4))
                .isEqualTo(5);
        assertThat(sizeAfter(
                        scene(RULE.formatted(", shuffle: remote"), 20).dataproc(Cluster.State.RUNNING, false), 5, 1, 4))
                .isEqualTo(5);
        assertThat(scene("max: 1", 20)
                        .trait("task", Pool.Trait.IMMEDIATE_REMOVAL)
                        .decide()
                        .acts())
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource({"'max: 1',true", "'{max: 1, gracefulDecommissionTimeout: 24h}',false"})
    void aDrainThatBellowsTimedIsTakenBackBeforeItRunsOut(String policy, boolean takenBack) {
        Scene scene = scene(policy, 4);
        assertThat(scene.decide().gracefulDecommissionTimeoutSeconds()).isEqualTo(86_400);
        assertThat(scene.after(23 * 60).sizes("task", 1, 2).decide().acts()).isFalse();
        assertThat(scene.after(1).decide().targets()).isEqualTo(takenBack ? Map.of("task", 2) : Map.of());
    }

    @ParameterizedTest
    @CsvSource({"0,HOLD", "1,CANCEL_DRAIN"})
    void theShortDrainLastsPastTheNextPassWhichCancelsItIfWorkHasLanded(int containers, Action action) {
        YarnNode free = Scene.node("a", 0).withSpark(0, 0.0, null, null, null);
        Scene scene = new Scene(RULE.formatted(", shuffle: remote"), 1)
                .dataproc(Cluster.State.RUNNING, true)
                .drainWaitsFor(Cluster.DrainWaitsFor.APPLICATIONS)
                .nodes(free);
        scene.spark = List.of();
        assertThat(scene.metric("On", 1).decide().gracefulDecommissionTimeoutSeconds())
                .isEqualTo(150);
        assertThat(scene.after(1)
                        .dataproc(Cluster.State.UPDATING, true)
                        .nodes(free.withDraining(true).withContainers(containers))
                        .decide()
                        .action())
                .isEqualTo(action);
    }

    @Test
    void aMaximumStopsAtWhatHdfsNeedsAndSaysThatItCannotBeMet() {
        Scene scene = scene("{max: 4, pools: [{role: core}]}", 0)
                .sizes("core", 12, 12)
                .metric(Metrics.HDFS_UTILIZATION, 70);
        assertThat(scene.decide().targets()).containsEntry("core", 11);
        Decision hold =
                scene.after(5).settle().metric(Metrics.HDFS_UTILIZATION, 76).decide();
        assertThat(hold.reason()).isEqualTo(Reason.HDFS_GUARD);
        assertThat(hold.explanation()).contains("maximum of 4, which cannot be met");
    }

    @Test
    void aPolicyForOneGroupThatCouldMeanSeveralShrinksNoneEvenAfterItWasImported() {
        for (String policy : List.of(
                EMR_POLICY,
                PolicyWriter.write(PolicyReader.read("p", EMR_POLICY).orElseThrow()))) {
            assertThat(scene(policy, 4).metric("On", 1).decide().targets()).containsEntry("task", 3);
            Decision hold = scene(policy, 4)
                    .pool(Pool.of("fixed", Role.TASK, Market.ON_DEMAND, 20, 20))
                    .metric("On", 1)
                    .decide();
            assertThat(hold.reason()).isEqualTo(Reason.POOL_AMBIGUOUS);
            assertThat(hold.explanation()).contains("task or fixed");
        }
    }

    @Test
    void anImportedPolicyKeepsToTheGroupThatHadIt() {
        String attached =
                "{\"InstanceGroups\": [{\"Id\": \"ig-2\", \"InstanceGroupType\": \"TASK\", \"AutoScalingPolicy\": "
                        + EMR_POLICY + "}]}";
        assertThat(scene(attached, 20)
                        .pool(Pool.of("ig-2", Role.TASK, Market.SPOT, 4, 4))
                        .metric("On", 1)
                        .decide()
                        .targets())
                .isEqualTo(Map.of("ig-2", 3));
    }

    @ParameterizedTest
    @CsvSource({
        "'',g5.xlarge,r5.xlarge,other",
        "'',inf2.xlarge,c7g.xlarge,other",
        "'',p3.8xlarge,p3.8xlarge,task",
        "', pools: [{name: task}]',p3.8xlarge,r5.xlarge,task"
    })
    void acceleratorsAreBoughtOnlyIfTheyAreNamedOrAreAllThatThereIs(
            String pools, String first, String second, String grown) {
        Scene scene = scene("{min: 2, max: 9" + pools + "}", 0)
                .pool(Pool.of("other", Role.TASK, Market.SPOT, 0, 0).withInstanceTypes(List.of(second)));
        assertThat(scene.pool(scene.pools.get("task").withInstanceTypes(List.of(first)))
                        .decide()
                        .targets())
                .containsOnlyKeys(grown);
    }

    @Test
    void aSlowOrderStaysIfNoOtherPoolCanTakeIt() {
        Scene scene = scene("max: 9", 0).sizes("task", 5, 0);
        scene.decide();
        assertThat(scene.after(21).decide())
                .extracting(Decision::action, Decision::reason)
                .containsExactly(Action.HOLD, Reason.RESIZE_STUCK);
    }

    @ParameterizedTest
    @CsvSource({
        "'',0,false",
        "'',1,true",
        "', maxOnDemand: 9',0,true",
        "', pools: [{market: spot}, {market: on-demand}]',0,true"
    })
    void aFleetThatWasBuiltForSpotAloneBuysNoOnDemandUnasked(String settings, int onDemand, boolean buys) {
        Scene scene = scene("{max: 20" + settings + "}", 0)
                .pool(Pool.of("f/on-demand", Role.TASK, Market.ON_DEMAND, onDemand, onDemand))
                .pool(Pool.of("f/spot", Role.TASK, Market.SPOT, 6, 1));
        scene.pools.remove("task");
        scene.decide();
        assertThat(scene.after(21).decide().targets().containsKey("f/on-demand"))
                .isEqualTo(buys);
    }
}
