package io.bellows.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.bellows.engine.readings.SparkApplication;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.engine.readings.YarnApplication;
import io.bellows.engine.readings.YarnNode;
import io.bellows.policy.read.PolicyReader;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sizing by what Spark and Trino say of their work. */
class MeasuredWorkTest {
    private static final String ONE = "application_1_0001";

    private static Scene spark(int nodes, SparkApplication.Stage... stages) {
        Scene scene = new Scene("{max: 200, demand: balanced, readSpark: true}", nodes)
                .trait("task", Pool.Trait.CHOOSES_NODES)
                .drainWaitsFor(Cluster.DrainWaitsFor.CONTAINERS);
        scene.nodes(IntStream.range(0, nodes)
                .mapToObj(n -> Scene.node("n" + n, 0).withSpark(0, 0.0, null, null, null))
                .toArray(YarnNode[]::new));
        scene.spark = List.of(new SparkApplication(ONE, 4, Scene.NODE_MB / 2, null, List.of(stages)));
        return scene;
    }

    private static SparkApplication.Stage stage(int waiting, int running, Double seconds) {
        return new SparkApplication.Stage(0, waiting, running, 0, seconds, Scene.START);
    }

    private static YarnApplication granted(String id, String type, int nodes, String steady) {
        return new YarnApplication(id, type, Scene.START, 2 * nodes, (long) nodes * Scene.NODE_MB, null, steady, true);
    }

    @ParameterizedTest
    @CsvSource({"120,0,52", ",0,26", ",10,390"})
    void theWorkLeftFollowsFromTheTasksMeasuredLengthOrFromHowLongTheFirstHaveRun(
            Double seconds, int minutesSoFar, int nodeMinutes) {
        assertThat(spark(0, stage(200, 16, seconds))
                        .after(minutesSoFar)
                        .load(2, 25)
                        .decide()
                        .explanation())
                .contains("Spark has " + nodeMinutes + " node-minutes");
    }

    /** A pass takes the time before it asks Spark, and the driver's clock may be ahead too. */
    @Test
    void aStageThatBeganAfterThePassDidHasJustBegun() {
        Decision justBegun = spark(0, stage(200, 16, null)).load(2, 25).decide();
        assertThat(spark(0, stage(200, 16, null)).after(-1).load(2, 25).decide())
                .extracting(Decision::targets, Decision::explanation)
                .isEqualTo(List.of(justBegun.targets(), justBegun.explanation()));
    }

    @Test
    void nodesThatAreSlowToBootAreOrderedMoreSparingly() {
        IntUnaryOperator orderedAfterABootOf = minutes -> {
            Scene scene = spark(0).sizes("task", 1, 0).load(3, 0);
            scene.policy = PolicyReader.read("p", "{min: 1, max: 200, demand: balanced, readSpark: true}")
                    .orElseThrow();
            scene.decide();
            scene.after(minutes).settle().spark = spark(0, stage(800, 16, 120.0)).spark;
            return scene.load(2, 100).decide().sizes().wanted();
        };
        assertThat((double) orderedAfterABootOf.applyAsInt(12) / orderedAfterABootOf.applyAsInt(3))
                .isCloseTo(0.5, within(0.05));
    }

    @Test
    void eightTimesTheWorkGetsFourTimesTheNodes() {
        IntUnaryOperator nodesFor = seconds -> 2
                + spark(0, stage(4000, 16, (double) seconds))
                        .load(2, 500)
                        .decide()
                        .sizes()
                        .wanted();

        assertThat((double) nodesFor.applyAsInt(480) / nodesFor.applyAsInt(60)).isCloseTo(4, within(0.15));
    }

    @Test
    void workThatTheRunningExecutorsWillFinishAtOnceOrdersNothing() {
        assertThat(spark(0, stage(40, 16, 2.0)).load(2, 5).decide().acts()).isFalse();
        assertThat(spark(0, stage(40, 16, 30.0)).load(2, 5).decide().acts()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"0,,1", "5,,6", "0,it runs a stream,6"})
    void idleExecutorsCountOnlyIfTheyStayOrTasksWaitForThem(int waiting, String steady, int inUse) {
        Scene scene = spark(8, stage(waiting, 8, 60.0));
        scene.applications = List.of(granted(ONE, "SPARK", 6, steady));
        assertThat(scene.load(6, 0).decide().explanation()).startsWith("demand: " + inUse + " nodes in use + 0 spare");
    }

    @Test
    void aServiceCountsInFullBesideSpark() {
        Scene scene = spark(8);
        scene.applications =
                List.of(granted(ONE, "SPARK", 2, null), granted("flink", "Apache Flink", 5, "it is Flink"));
        assertThat(scene.load(7, 0).decide().targets()).containsEntry("task", 3);
    }

    @Test
    void nodesOnOrderAreKeptForTheNextStageOnlyWhileOneRuns() {
        assertThat(spark(2, stage(0, 1, 60.0))
                        .sizes("task", 9, 2)
                        .load(1, 0)
                        .decide()
                        .explanation())
                .contains("kept for the next stage");
        assertThat(spark(2).sizes("task", 9, 2).load(1, 0).decide().action()).isEqualTo(Action.SCALE_IN);
    }

    @ParameterizedTest
    @CsvSource({"SPARK,false", "TEZ,true"})
    void aSparkApplicationThatDoesNotAnswerGrowsNothingWhileNothingWaits(String type, boolean grows) {
        Scene scene = spark(0).nodes(Scene.node("core", 1).withPool("core").withOldestUnread(Scene.START));
        scene.applications = List.of(granted(ONE, "SPARK", 0, null), granted("other", type, 4, null));
        assertThat(scene.load(4, 0).decide().acts()).isEqualTo(grows);
    }

    private static Scene trino(
            String demand, int queries, int required, double cpu, double memory, TrinoLoad.State state) {
        Scene scene = new Scene("{max: 50, readTrino: true, demand: " + demand + "}", 8)
                .trait("task", Pool.Trait.CHOOSES_NODES);
        scene.trino = new TrinoLoad(
                required,
                queries,
                0,
                IntStream.range(0, 10)
                        .mapToObj(n -> new TrinoLoad.Worker(
                                "w" + n,
                                n < 2 ? "core" : "task",
                                "address",
                                n < 2 ? TrinoLoad.State.ACTIVE : state,
                                cpu,
                                memory,
                                9999))
                        .toList(),
                0);
        return scene;
    }

    @ParameterizedTest
    @CsvSource({
        "balanced,1,0,0.9,0.1,11",
        "balanced,1,0,0.1,0.9,11",
        "balanced,1,0,0.7,0,8",
        "cost,1,0,1,0,10",
        "speed,1,0,1,0,18",
        "balanced,0,12,1,1,10",
        "balanced,0,0,1,1,8"
    })
    void trinoIsSizedByItsCpuItsMemoryAndTheQueriesThatWait(
            String demand, int queries, int required, double cpu, double memory, int size) {
        assertThat(trino(demand, queries, required, cpu, memory, TrinoLoad.State.ACTIVE)
                        .decide()
                        .sizes()
                        .wanted())
                .isEqualTo(size);
    }

    @Test
    void aTrinoWorkerGoesOnlyOnceItsPeakHasPassedAndItHasDrained() {
        Scene scene = trino("balanced", 1, 0, 0.2, 0, TrinoLoad.State.ACTIVE);
        assertThat(scene.decide())
                .extracting(Decision::reason, Decision::nextActionAt)
                .containsExactly(Reason.RECENT_PEAK, Scene.START.plusSeconds(300));
        assertThat(scene.after(5).decide().explanation())
                .startsWith(
                        "Trino: 1 running queries use the CPU of 2 workers and the memory of 0; at 70% use that takes 3, of which 2 are fixed; 8 → 1");
        scene.trino = trino("balanced", 1, 0, 0.2, 0, TrinoLoad.State.DRAINING).trino;
        assertThat(scene.after(1).decide().acts()).isFalse();
        scene.trino = trino("balanced", 1, 0, 0.2, 0, TrinoLoad.State.DRAINED).trino;
        assertThat(scene.after(1).decide().targets()).containsEntry("task", 1);
    }

    @Test
    void trinoThatIsNotReadOrHasAQueryWaitingHoldsEveryShrink() {
        Scene scene = trino("balanced", 0, 1, 0, 0, TrinoLoad.State.ACTIVE);
        scene.decide();
        assertThat(scene.after(6).decide().reason()).isEqualTo(Reason.WORK_WAITING);
        scene.trino = null;
        assertThat(scene.decide())
                .extracting(Decision::reason, Decision::conditions)
                .containsExactly(Reason.STALE_DATA, List.of("blind", "degraded"));
    }
}
