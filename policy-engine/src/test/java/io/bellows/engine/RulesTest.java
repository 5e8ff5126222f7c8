package io.bellows.engine;

import static io.bellows.engine.Scene.FREE;
import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.policy.Market;
import io.bellows.policy.Metrics;
import io.bellows.policy.Role;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RulesTest {
    static final String BOTH_WAYS = """
            max: 20
            rules:
              - {name: busy, when: {metric: YARNMemoryAvailablePercentage, below: 15}, add: 2}
              - {name: idle, when: {metric: YARNMemoryAvailablePercentage, above: 75}, remove: 2}
            """;

    private static String rule(String when, String action) {
        return "{max: 100, rules: [{when: {metric: Queue, " + when + "}, " + action + "}]}";
    }

    @Test
    void runsTheCommonEmrPolicyUnchanged() {
        Scene scene = new Scene("""
                {"Constraints": {"MinCapacity": 1, "MaxCapacity": 2}, "Rules": [{"Name": "grow",
                  "Action": {"SimpleScalingPolicyConfiguration": {"ScalingAdjustment": 1, "CoolDown": 300}},
                  "Trigger": {"CloudWatchAlarmDefinition": {"MetricName": "YARNMemoryAvailablePercentage",
                    "ComparisonOperator": "LESS_THAN", "Threshold": 15, "Period": 300, "Statistic": "AVERAGE"}}}]}""", 1);
        Decision decision = scene.metric(FREE, 9.5).decide();
        assertThat(decision.targets()).isEqualTo(Map.of("task", 2));
        assertThat(decision.explanation())
                .isEqualTo("grow: YARNMemoryAvailablePercentage was 9.5, below 15, for 5m; 1 → 2");
        scene.after(5).settle().decide();
        assertThat(scene.after(5).metric(FREE, 9).decide().reason()).isEqualTo(Reason.AT_MAXIMUM);
    }

    @ParameterizedTest
    @CsvSource({
        "add: 3,10,13",
        "add: 27%,10,12",
        "add: 20%,0,1",
        "add: 1%,10,11",
        "remove: 27%,10,8",
        "remove: 1%,10,9",
        "remove: 30,10,0",
        "size: 7,10,7",
        "add: 500,10,100"
    })
    void adjustsByCountPercentageOrSize(String action, int from, int to) {
        assertThat(new Scene(rule("above: 0", action), from)
                        .metric("Queue", 1)
                        .decide()
                        .targets())
                .isEqualTo(Map.of("task", to));
    }

    @ParameterizedTest
    @CsvSource({"below,false", "atMost,true", "above,false", "atLeast,true"})
    void comparesAtTheThreshold(String comparison, boolean fires) {
        assertThat(new Scene(rule(comparison + ": 5", "add: 1"), 1)
                        .metric("Queue", 5)
                        .decide()
                        .acts())
                .isEqualTo(fires);
    }

    @ParameterizedTest
    @CsvSource({"average,30", "sum,150", "minimum,10", "maximum,50", "sample-count,5"})
    void combinesFinerPointsByTheStatistic(String statistic, int value) {
        Scene scene = new Scene(rule("above: 0, statistic: " + statistic, "add: 1"), 1)
                .point("Queue", new Point(Scene.START, 999, 60));
        IntStream.rangeClosed(1, 5)
                .forEach(minute -> scene.after(1).point("Queue", new Point(scene.now, 10 * minute, 60)));
        assertThat(scene.decide().explanation()).contains("was " + value + ",");
    }

    @Test
    void firesOnlyWhenEveryPeriodBreachesAndNoneIsMissing() {
        Scene scene = new Scene(rule("above: 5, for: 15m", "add: 1"), 1);
        assertThat(scene.metric("Queue", 1)
                        .after(5)
                        .metric("Queue", 9)
                        .after(5)
                        .metric("Queue", 9)
                        .decide()
                        .acts())
                .isFalse();
        assertThat(scene.after(10).metric("Queue", 9).decide().acts()).isFalse();
        assertThat(scene.after(5)
                        .metric("Queue", 9)
                        .after(5)
                        .metric("Queue", 9)
                        .decide()
                        .acts())
                .isTrue();
    }

    @Test
    void countsTheCooldownFromTheEndOfTheResizeAndHoldsBothDirections() {
        Scene scene = new Scene(BOTH_WAYS, 4);
        scene.metric(FREE, 5).decide();
        assertThat(scene.after(9).metric(FREE, 5).decide().reason()).isEqualTo(Reason.RESIZE_IN_PROGRESS);
        assertThat(scene.after(1).settle().decide().nextActionAt()).isEqualTo(scene.now.plusSeconds(300));
        assertThat(scene.after(4).metric(FREE, 90).decide().reason()).isEqualTo(Reason.COOLDOWN);
        assertThat(scene.after(1).decide().action()).isEqualTo(Action.SCALE_IN);
    }

    @Test
    void aScaleInsCooldownDoesNotHoldGrowth() {
        Scene scene = new Scene(BOTH_WAYS, 4);
        assertThat(scene.metric(FREE, 90).decide().action()).isEqualTo(Action.SCALE_IN);
        assertThat(scene.after(4).settle().decide().reason()).isEqualTo(Reason.COOLDOWN);
        assertThat(scene.after(1).metric(FREE, 5).decide().action()).isEqualTo(Action.SCALE_OUT);
    }

    @Test
    void scaleOutWinsOverAnAlwaysTrueScaleInEvenAtTheMaximum() {
        Scene scene = new Scene(
                "{max: 5, rules: [{when: {metric: Queue, atLeast: 0}, remove: 1}, {when: {metric: Queue, above: 3}, add: 1, cooldown: 0s}]}",
                4);
        assertThat(scene.metric("Queue", 9).decide().targets()).isEqualTo(Map.of("task", 5));
        assertThat(scene.after(5).settle().metric("Queue", 9).decide().reason()).isEqualTo(Reason.AT_MAXIMUM);
    }

    @Test
    void oneStaleSeriesBlocksScaleInButNotGrowth() {
        String policy = BOTH_WAYS + "  - {name: other, when: {metric: Queue, above: 5}, add: 1}";
        assertThat(new Scene(policy, 4).metric(FREE, 90).decide().reason()).isEqualTo(Reason.STALE_DATA);
        assertThat(new Scene(policy, 4).metric(FREE, 5).decide().action()).isEqualTo(Action.SCALE_OUT);
    }

    @Test
    void anUndatedFigureGrowsButShrinksOnlyBesideADatedOne() {
        assertThat(new Scene(BOTH_WAYS, 4)
                        .point(FREE, Point.undated(5))
                        .decide()
                        .action())
                .isEqualTo(Action.SCALE_OUT);
        assertThat(new Scene(BOTH_WAYS, 4)
                        .point(FREE, Point.undated(90))
                        .decide()
                        .reason())
                .isEqualTo(Reason.STALE_DATA);
        assertThat(new Scene(BOTH_WAYS, 4)
                        .metric(FREE, 90)
                        .after(2)
                        .point(FREE, Point.undated(90))
                        .decide()
                        .action())
                .isEqualTo(Action.SCALE_IN);
    }

    @Test
    void anUndatedFigureDoesNotShrinkAgainstTheDatedOne() {
        assertThat(new Scene(BOTH_WAYS, 4)
                        .metric(FREE, 3)
                        .after(14)
                        .point(FREE, Point.undated(90))
                        .decide()
                        .reason())
                .isEqualTo(Reason.AWAITING_DATAPOINT);
    }

    @Test
    void aGapDoesNotDefeatAHoldCondition() {
        Scene scene = new Scene(BOTH_WAYS + "holdScaleInWhile: [{metric: Queries, above: 0, for: 15m}]", 4)
                .metric("Queries", 12)
                .after(10);
        assertThat(scene.metric("Queries", 0).metric(FREE, 90).decide().reason())
                .isEqualTo(Reason.SCALE_IN_HELD);
    }

    @Test
    void ordersNoMoreFromAPoolThatHasNotDelivered() {
        Scene scene = new Scene(BOTH_WAYS, 4).sizes("task", 10, 4).dataproc(Cluster.State.RUNNING, true);
        assertThat(IntStream.range(0, 12)
                        .mapToObj(sample ->
                                scene.after(5).metric(FREE, 5).decide().reason()))
                .containsOnly(Reason.RESIZE_IN_PROGRESS, Reason.RESIZE_STUCK);
    }

    @Test
    void saysThatAFleetsGrowthMayWaitForItsDrain() {
        Scene scene = new Scene(BOTH_WAYS, 4).sizes("task", 2, 6).metric(FREE, 5);
        assertThat(scene.trait("task", Pool.Trait.UNTIMED_DRAIN).decide().notes())
                .anyMatch(note -> note.contains("may wait for the drain"));
    }

    @Test
    void poolsWithTheirOwnRulesShareTheStepCap() {
        Scene scene = new Scene("""
                max: 20
                maxStepIn: 3
                pools:
                  - {name: task, rules: [{when: {metric: Idle, above: 0}, remove: 2}]}
                  - {name: other, rules: [{when: {metric: Idle, above: 0}, remove: 2}]}
                  - {name: third, rules: [{when: {metric: Idle, above: 0}, remove: 2}]}""", 6)
                .pool(Pool.of("other", Role.TASK, Market.SPOT, 6, 6))
                .pool(Pool.of("third", Role.TASK, Market.SPOT, 6, 6));
        assertThat(scene.metric("Idle", 1).decide().targets()).isEqualTo(Map.of("task", 4, "other", 5));
    }

    @Test
    void doesNotShrinkWhileContainersWait() {
        assertThat(new Scene(BOTH_WAYS, 4)
                        .metric(FREE, 90)
                        .metric(Metrics.CONTAINERS_PENDING, 3)
                        .decide()
                        .reason())
                .isEqualTo(Reason.WORK_WAITING);
    }

    @Test
    void aHoldConditionBlocksScaleInWhileTrinoQueriesRun() {
        Scene scene = new Scene(
                        BOTH_WAYS + "holdScaleInWhile: [{metric: RunningQueries, namespace: Trino, above: 0}]", 4)
                .metric(FREE, 100);
        assertThat(scene.metric("Trino:RunningQueries", 12).decide().reason()).isEqualTo(Reason.SCALE_IN_HELD);
        assertThat(scene.after(5)
                        .metric(FREE, 100)
                        .metric("Trino:RunningQueries", 0)
                        .decide()
                        .action())
                .isEqualTo(Action.SCALE_IN);
    }

    @Test
    void fillsPoolsInOrderWithinTheirCapsAndEmptiesThemInReverse() {
        Scene scene = new Scene(BOTH_WAYS + "pools: [{market: spot, max: 5}, {market: on-demand}]", 4)
                .pool(Pool.of("backup", Role.TASK, Market.ON_DEMAND, 0, 0));
        assertThat(scene.metric(FREE, 5).decide().targets()).isEqualTo(Map.of("task", 5, "backup", 1));
        scene.after(5).settle().decide();
        assertThat(scene.after(5).metric(FREE, 90).decide().targets()).isEqualTo(Map.of("task", 4, "backup", 0));
    }

    @Test
    void hdfsUseGuardsACoreShrink() {
        Scene scene = new Scene(BOTH_WAYS + "pools: [{role: core}]", 0)
                .sizes("core", 6, 6)
                .metric(FREE, 90);
        assertThat(scene.decide().reason()).isEqualTo(Reason.HDFS_GUARD);
        assertThat(scene.metric(Metrics.HDFS_UTILIZATION, 60).decide().targets())
                .isEqualTo(Map.of("core", 5));
    }

    @Test
    void anIntentThatNeverShowsHoldsForItsLeaseAndItsShrinkIsNotReplayed() {
        Scene scene = new Scene(BOTH_WAYS, 4).metric(FREE, 90);
        scene.memory =
                Engine.decide(scene.policy, scene.snapshot(), scene.memory).memory();
        assertThat(scene.after(4).decide().reason()).isEqualTo(Reason.RESIZE_UNCONFIRMED);
        assertThat(scene.after(1).decide().reason()).isEqualTo(Reason.AWAITING_DATAPOINT);
    }

    @Test
    void aPauseOutranksTheBoundsAndANativeAutoscalerIsOnlyObserved() {
        Scene scene = new Scene(BOTH_WAYS, 30);
        Cluster running = scene.cluster;
        scene.cluster = running.withPaused("paused");
        assertThat(scene.decide().reason()).isEqualTo(Reason.PAUSED);
        scene.cluster = running.withNativeAutoscaler("Another");
        assertThat(scene.decide())
                .extracting(Decision::reason, decision -> decision.sizes().wanted())
                .containsExactly(Reason.NATIVE_AUTOSCALER, 20);
    }
}
