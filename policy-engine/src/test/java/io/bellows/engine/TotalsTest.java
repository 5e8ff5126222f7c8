package io.bellows.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.policy.Market;
import io.bellows.policy.Metrics;
import io.bellows.policy.Role;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How many nodes stay where only the cloud's totals are known. */
class TotalsTest {
    private static final String RULE = "{max: 200, rules: [{when: {metric: Queue, below: 1}, remove: 100}]%s}";

    /** It has twenty nodes of this weight, and has been seen idle. */
    private static Scene scene(int weight, String settings) {
        Scene scene = new Scene(RULE.formatted(settings), 0).drainWaitsFor(Cluster.DrainWaitsFor.CONTAINERS);
        scene.pool(Pool.of("master", Role.MASTER, Market.ON_DEMAND, 1, 1));
        scene.pool(Pool.of("task", Role.TASK, Market.SPOT, 20 * weight, 20 * weight)
                .withWeight(weight)
                .withNodeMemoryMb(Scene.NODE_MB / weight)
                .withNodeVcores(8 / weight));
        return scene;
    }

    /** Each container fills a node. */
    private static Decision look(Scene scene, double nodesInUse, int containers, int queue) {
        return scene.after(5)
                .metric(Metrics.MEMORY_ALLOCATED, nodesInUse * Scene.NODE_MB)
                .metric(Metrics.MEMORY_TOTAL, 24.0 * Scene.NODE_MB)
                .metric(Metrics.CONTAINERS_ALLOCATED, containers)
                .metric(Metrics.CONTAINERS_PENDING, 0)
                .metric("Queue", queue)
                .decide();
    }

    private static Scene afterAPeakOf(int nodes, Scene scene) {
        for (int look = 0; look < 11; look++) {
            look(scene, 1, 1, 1);
        }
        look(scene, nodes, nodes, 1);
        return scene;
    }

    @ParameterizedTest
    @CsvSource({"1", "4"})
    void asManyNodesStayAsWereFullLatelyBeyondTheFixedOnes(int weight) {
        Decision decision = look(afterAPeakOf(12, scene(weight, "")), 1, 1, 0);
        assertThat(decision.targets()).isEqualTo(Map.of("task", 10 * weight));
        assertThat(decision.explanation()).contains("10 nodes were in use lately");
    }

    @ParameterizedTest
    @CsvSource({"1", "4"})
    void thePreferredPoolKeepsThoseNodesFirst(int weight) {
        Scene scene =
                scene(weight, ", pools: [{market: spot}, {market: on-demand}]").sizes("task", 6 * weight, 6 * weight);
        scene.pool(Pool.of("backup", Role.TASK, Market.ON_DEMAND, 14, 14)
                .withNodeMemoryMb(Scene.NODE_MB)
                .withNodeVcores(8));
        assertThat(look(afterAPeakOf(12, scene), 1, 1, 0).targets()).isEqualTo(Map.of("backup", 4));
    }

    @ParameterizedTest
    @CsvSource({"6,true", "6.1,false"})
    void nothingGoesWhileMoreThanAQuarterOfTheMemoryIsInUse(double inUse, boolean shrinks) {
        assertThat(look(afterAPeakOf(12, scene(1, "")), inUse, 6, 0).acts()).isEqualTo(shrinks);
    }

    @Test
    void aFleetsFixedNodesCountAsMachinesAndNotAsUnits() {
        Scene scene = scene(1, "");
        scene.pool(scene.pools.get("core").withWeight(4)).sizes("core", 8, 8);
        assertThat(look(afterAPeakOf(12, scene), 1, 1, 0).targets()).isEqualTo(Map.of("task", 10));
    }

    @Test
    void afterALongSilenceEveryWorkerMayHaveBeenInUse() {
        Scene scene = afterAPeakOf(1, scene(1, ""));
        scene.metrics.clear();
        assertThat(look(scene.after(60), 1, 1, 0).explanation()).contains("20 nodes were in use lately");
    }

    @Test
    void atFirstSightEveryWorkerMayHaveBeenInUse() {
        Decision decision = look(scene(4, ""), 1, 1, 0);
        assertThat(decision.acts()).isFalse();
        assertThat(decision.explanation()).contains("20 nodes were in use lately");
    }

    @ParameterizedTest
    @CsvSource({"UNTIMED_DRAIN,a fleet cannot grow while it drains", "NO_DRAIN,the cloud removes nodes without a drain"
    })
    void whereABusyNodeCannotBeDrainedEachContainerKeepsAWholeInstance(Pool.Trait trait, String why) {
        Decision decision = look(scene(4, ", shuffle: remote").trait("task", trait), 1, 3, 0);
        assertThat(decision.targets()).isEqualTo(Map.of("task", 12));
        assertThat(decision.explanation()).contains(why + ", and 3 containers may be running");
    }

    @ParameterizedTest
    @CsvSource({",,12", "3600,,2", ",1h,2"})
    void aMaximumDrainsAFleetsBusyNodesOnlyWithATimeoutThatSomeoneChose(Integer yarns, String policys, int left) {
        Scene scene = new Scene(
                        "{max: 2" + (policys == null ? "}" : ", gracefulDecommissionTimeout: " + policys + "}"), 20)
                .trait("task", Pool.Trait.UNTIMED_DRAIN);
        scene.cluster = scene.cluster.withOwnDrainSeconds(yarns);
        assertThat(look(scene, 1, 12, 1).targets()).isEqualTo(Map.of("task", left));
    }
}
