package io.bellows.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.policy.Metrics;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The examples in Google's "Autoscale clusters" guide. */
class DataprocAlgorithmTest {
    private static Scene scene(double factor, double fraction, int secondaries) {
        Scene scene = new Scene("""
                workerConfig: {maxInstances: 2}
                secondaryWorkerConfig: {maxInstances: 500}
                basicAlgorithm:
                  yarnConfig: {scaleUpFactor: %1$s, scaleDownFactor: %1$s, scaleUpMinWorkerFraction: %2$s, gracefulDecommissionTimeout: 2h}
                """.formatted(factor, fraction), secondaries);
        scene.pools.replaceAll((id, pool) -> pool.withNodeMemoryMb(1024).withNodeVcores(null));
        return scene;
    }

    private static Decision demanding(Scene scene, double gigabytes) {
        double total = scene.size() + 2;
        return scene.metric(Metrics.MEMORY_ALLOCATED, Math.min(total, gigabytes) * 1024)
                .metric(Metrics.MEMORY_PENDING, Math.max(0, gigabytes - total) * 1024)
                .decide();
    }

    @ParameterizedTest
    @CsvSource({
        "0.5,0,100,5,3",
        "0.5,0,100,0.8,1",
        "0.5,0,100,-5,-2",
        "0.5,0,100,-0.8,0",
        "0.5,0,100,-1.5,0",
        "0.5,0,100,50,25",
        "0.1,0,100,50,5",
        "1,0.05,100,5,5",
        "1,0.1,100,5,0",
        "1,0.1,20,1,0",
        "1,0.1,20,2,2",
        "0.05,0,100,20,1"
    })
    void changesBy(double factor, double fraction, int workers, double gap, int change) {
        Scene scene = scene(factor, fraction, workers - 2);
        demanding(scene, workers + gap);
        assertThat(scene.size() + 2 - workers).isEqualTo(change);
    }

    @ParameterizedTest
    @CsvSource({"3,HOLD", "4,CANCEL_DRAIN"})
    void cancelsADrainOnlyWhenAllItsNodesAreWantedBack(int gap, Action action) {
        assertThat(demanding(scene(1, 0, 6).sizes("task", 6, 10).dataproc(Cluster.State.UPDATING, true), 8 + gap)
                        .action())
                .isEqualTo(action);
    }

    @Test
    void sharesGrowthBetweenPrimaryAndSecondaryWorkersByWeight() {
        Scene scene = new Scene(
                "{workerConfig: {maxInstances: 50, weight: 1}, secondaryWorkerConfig: {maxInstances: 50, weight: 3}, basicAlgorithm: {yarnConfig: {scaleUpFactor: 1}}}",
                0);
        assertThat(scene.load(2, 14).decide().targets()).isEqualTo(Map.of("core", 4, "task", 12));
    }

    @Test
    void itWaitsForItsNodesAndThenForTheCooldown() {
        Scene scene = scene(1, 0, 6);
        assertThat(demanding(scene, 12).explanation())
                .contains("demand averages 12 workers against 8", "a change of 4");
        assertThat(demanding(scene.after(1), 20).reason()).isEqualTo(Reason.RESIZE_IN_PROGRESS);
        assertThat(demanding(scene.after(1).settle(), 20).reason()).isEqualTo(Reason.COOLDOWN);
        assertThat(demanding(scene.after(2), 20).reason()).isEqualTo(Reason.DATAPROC_ALGORITHM);
    }

    @Test
    void whileAnythingWaitsFreeMemoryCountsAsWanted() {
        Scene scene = scene(1, 0, 6).metric(Metrics.MEMORY_TOTAL, 8 * 1024).metric(Metrics.MEMORY_ALLOCATED, 5 * 1024);
        assertThat(scene.metric(Metrics.MEMORY_PENDING, 2 * 1024).decide().targets())
                .isEqualTo(Map.of("task", 8));
    }

    @Test
    void aClusterThatFitsItsDemandIsSteady() {
        assertThat(demanding(scene(1, 0, 6), 8).reason()).isEqualTo(Reason.STEADY);
    }
}
