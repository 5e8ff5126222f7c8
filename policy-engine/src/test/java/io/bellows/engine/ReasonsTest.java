package io.bellows.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.policy.Market;
import io.bellows.policy.Metrics;
import io.bellows.policy.Role;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The reason codes that no test of a larger behaviour asserts. */
class ReasonsTest {
    private static final String RULES = """
            rules:
              - {when: {metric: YARNMemoryAvailablePercentage, below: 15}, add: 2}
              - {when: {metric: YARNMemoryAvailablePercentage, above: 75}, remove: 4}
            max: 20
            """;
    private static final String SPOT_FIRST = "pools: [{market: spot}, {market: on-demand}]";

    private static void expect(Scene scene, Reason reason, Map<String, Integer> targets) {
        assertThat(scene.decide())
                .extracting(Decision::reason, Decision::targets)
                .containsExactly(reason, targets);
    }

    @Test
    void aSizeOutsideTheBoundsNamesTheBound() {
        expect(new Scene("{min: 5, max: 9}", 2), Reason.BELOW_MINIMUM, Map.of("task", 5));
        expect(new Scene("{min: 5, max: 9}", 12), Reason.ABOVE_MAXIMUM, Map.of("task", 9));
    }

    @Test
    void aShrinkThatAFloorStopsNamesTheFloor() {
        expect(new Scene(RULES + "min: 3", 3).metric(Scene.FREE, 90), Reason.AT_MINIMUM, Map.of());
        expect(
                new Scene(RULES + "pools: [{role: core}]", 0)
                        .dataproc(Cluster.State.RUNNING, true)
                        .metric(Scene.FREE, 90)
                        .metric(Metrics.HDFS_UTILIZATION, 1),
                Reason.POOL_FLOOR,
                Map.of());
    }

    @Test
    void googlesAlgorithmSignsItsResizes() {
        String policy = """
                {workerConfig: {maxInstances: 2}, secondaryWorkerConfig: {maxInstances: 50},
                 basicAlgorithm: {yarnConfig: {scaleUpFactor: 1, scaleDownFactor: 1}}}""";
        expect(new Scene(policy, 2).load(4, 6), Reason.DATAPROC_ALGORITHM, Map.of("task", 8));
    }

    @Test
    void anUnmetOrderIsWithdrawnAndLaterTriedAgain() {
        Scene scene = new Scene("max: 20\n" + SPOT_FIRST, 4)
                .pool(Pool.of("backup", Role.TASK, Market.ON_DEMAND, 0, 0))
                .sizes("task", 4, 0);
        scene.decide();
        expect(scene.after(20), Reason.ORDER_WITHDRAWN, Map.of("task", 0, "backup", 4));
        scene.after(5).settle().decide();
        expect(scene.after(15), Reason.RETURNING_TO_PREFERRED, Map.of("task", 4));
    }

    @Test
    void growthWaitsWhileTheOnlyPoolIsBackingOff() {
        Scene scene = new Scene(RULES, 4).sizes("task", 4, 0);
        scene.decide();
        scene.trait("task", Pool.Trait.SUSPENDED);
        expect(scene.after(20).metric(Scene.FREE, 50), Reason.ORDER_WITHDRAWN, Map.of("task", 0));
        scene.after(1).decide();
        expect(scene.after(6).metric(Scene.FREE, 0), Reason.NO_POOL_AVAILABLE, Map.of());
    }

    @Test
    void nodesWithApplicationMastersAreInUse() {
        Scene scene = new Scene(RULES, 1).metric(Scene.FREE, 90);
        scene.nodes = List.of(Scene.node("a", 1).withApplicationMaster(true));
        expect(scene, Reason.NODES_IN_USE, Map.of());
    }

    @Test
    void someoneElsesResizeHoldsScaleInForAQuarterOfAnHour() {
        Scene scene = new Scene(RULES, 4);
        scene.decide();
        expect(scene.after(1).sizes("task", 9, 9).metric(Scene.FREE, 90), Reason.OUTSIDE_CHANGE, Map.of());
        expect(scene.after(15).metric(Scene.FREE, 90), Reason.RULE_FIRED, Map.of("task", 5));
    }

    @Test
    void aClusterThatTakesNoResizeSaysWhetherThatWillPass() {
        Function<Cluster.State, Scene> busy =
                state -> new Scene(RULES, 4).dataproc(state, true).metric(Scene.FREE, 0);
        expect(busy.apply(Cluster.State.UNAVAILABLE), Reason.CLUSTER_UNAVAILABLE, Map.of());
        expect(busy.apply(Cluster.State.UPDATING), Reason.CLUSTER_UPDATING, Map.of());
    }

    @Test
    void aPolicyThatCannotBeAppliedSaysWhatItLacks() {
        expect(new Scene("{max: 9, pools: [{name: absent}]}", 4), Reason.NO_MANAGED_POOLS, Map.of());
        expect(
                new Scene("{max: 9, unit: vcpus}", 4).pool(Pool.of("task", Role.TASK, Market.SPOT, 4, 4)),
                Reason.NODE_SIZE_UNKNOWN,
                Map.of());
    }
}
