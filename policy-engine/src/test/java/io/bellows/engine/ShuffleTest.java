package io.bellows.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.engine.readings.SparkApplication;
import io.bellows.engine.readings.YarnNode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ShuffleTest {
    private static final String DEMAND = "{max: 50, demand: balanced%s}";
    private static final String RULE =
            "{max: 50, rules: [{when: {metric: YARNMemoryAvailablePercentage, above: 75}, remove: 9}]%s}";

    private static Scene onEmr(String policy, int nodes) {
        Scene scene = new Scene(policy, nodes).trait("task", Pool.Trait.CHOOSES_NODES);
        scene.cluster = scene.cluster.withDrainWaitsFor(Cluster.DrainWaitsFor.CONTAINERS);
        return scene;
    }

    private static YarnNode seen(String id, int tasks, double dataMb) {
        return Scene.node(id, tasks).withSpark(tasks, dataMb, dataMb > 0 ? "application_1_0007" : null, null, null);
    }

    @Test
    void withTotalsAloneDemandWaitsBetweenTwoStagesAndSaysForWhat() {
        Scene scene = onEmr(DEMAND.formatted(""), 20);
        scene.load(22, 0).decide();
        Decision between = scene.after(10).load(1, 0).decide();
        assertThat(between.reason()).isEqualTo(Reason.NODES_IN_USE);
        assertThat(between.explanation()).contains("shuffle data");
        assertThat(between.nextActionAt()).isAfter(scene.now);
        assertThat(scene.after(5).load(0, 0).decide().action()).isEqualTo(Action.SCALE_IN);
    }

    @Test
    void thereIsNoWaitWhereTheWorkersHoldNoDataOrTheDrainProtectsIt() {
        Scene protectedByDrain = onEmr(DEMAND.formatted(""), 20);
        protectedByDrain.cluster = protectedByDrain.cluster.withDrainWaitsFor(Cluster.DrainWaitsFor.SHUFFLE);
        for (Scene scene : List.of(onEmr(DEMAND.formatted(", shuffle: remote"), 20), protectedByDrain)) {
            assertThat(scene.load(1, 0).decide().action()).isEqualTo(Action.SCALE_IN);
        }
    }

    @Test
    void rulesWithoutYarnKeepTheirMeaning() {
        assertThat(onEmr(RULE.formatted(""), 10).metric(Scene.FREE, 90).decide().targets())
                .isEqualTo(Map.of("task", 1));
    }

    @Test
    void withYarnARuleSparesANodeThatHasWorkedUntilItHasLongBeenIdle() {
        Scene scene = onEmr(RULE.formatted(", readYarn: true"), 2);
        scene.nodes = List.of(Scene.node("busy", 2), Scene.node("idle", 0));
        for (int minute = 0; minute < 40; minute += 5) {
            assertThat(scene.metric(Scene.FREE, 90).decide().explanation()).contains("may hold shuffle data");
            scene.after(5);
        }
        assertThat(scene.metric(Scene.FREE, 90).decide().nodes().get("task").remove())
                .containsExactly("idle");
    }

    @Test
    void withSparkOnlyTheNodesThatNoJobNeedsGoAndTheyGoAtOnce() {
        Scene scene = onEmr(RULE.formatted(", readSpark: true"), 4);
        scene.nodes =
                List.of(seen("holds", 0, 41 * 1024), seen("runs", 1, 0), seen("spent", 0, 0), Scene.node("unknown", 0));
        Decision decision = scene.metric(Scene.FREE, 90).decide();
        assertThat(decision.nodes().get("task").remove()).containsExactly("spent");
        assertThat(decision.explanation()).contains("41 GB", "application_1_0007");
    }

    @Test
    void whereTheCloudChoosesOneIdleNodeWithNeededDataHoldsThemAll() {
        Scene scene = onEmr(RULE.formatted(", readSpark: true"), 3).trait("task", Pool.Trait.UNTIMED_DRAIN);
        scene.nodes = List.of(seen("holds", 0, 10), seen("a", 0, 0), seen("b", 0, 0));
        assertThat(scene.metric(Scene.FREE, 90).decide().reason()).isEqualTo(Reason.NODES_IN_USE);
    }

    private static int sizeFor(double taskSeconds, Integer maxExecutors) {
        Scene scene = onEmr(DEMAND.formatted(", readSpark: true"), 0).load(2, 25);
        SparkApplication.Stage stage = new SparkApplication.Stage(1, 200, 16, 4, taskSeconds, scene.now);
        scene.nodes().spark =
                List.of(new SparkApplication("application_1_0007", 4, Scene.NODE_MB / 2, maxExecutors, List.of(stage)));
        return scene.decide().sizes().wanted();
    }

    @Test
    void growthFollowsTheWorkThatIsLeftAndStopsAtMaxExecutors() {
        assertThat(sizeFor(1, null)).isLessThanOrEqualTo(1);
        assertThat(sizeFor(600, null)).isGreaterThan(20);
        assertThat(sizeFor(600, 8)).isEqualTo(2);
    }
}
