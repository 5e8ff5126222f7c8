package io.bellows.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.engine.readings.SourceState;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.policy.Metrics;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Bellows cannot see or believe holds a shrink, and the decision says why. */
class DoubtTest {
    private static final String DEMAND = "{max: 50, demand: balanced, shuffle: remote%s}";

    private static Scene scene(String settings) {
        return new Scene(DEMAND.formatted(settings), 10);
    }

    @Test
    void anEngineWhoseWorkIsUnseenHoldsUntilThePolicyIgnoresIt() {
        Scene held = scene("");
        held.cluster = held.cluster.withEngines(List.of("HBase"));
        Decision decision = held.load(0, 0).decide();
        assertThat(decision.reason()).isEqualTo(Reason.UNSEEN_WORK);
        assertThat(decision.explanation()).contains("ignoreEngines: [hbase]");

        Scene ignoring = scene(", ignoreEngines: [hbase]");
        ignoring.cluster = held.cluster;
        assertThat(ignoring.load(0, 0).decide().action()).isEqualTo(Action.SCALE_IN);
    }

    @Test
    void aTrinoThatHasNeverAnsweredHolds() {
        Scene scene = scene("");
        scene.sources = Map.of("trino", SourceState.NEVER_REACHED);
        assertThat(scene.load(0, 0).decide().explanation()).contains("the cluster has Trino, which does not answer");
        assertThat(scene.size()).isEqualTo(10);
    }

    @Test
    void answersThatContradictOneAnotherHold() {
        Scene scene = scene("");
        scene.cluster = scene.cluster.withDoubt("the answers differ");
        assertThat(scene.load(0, 0).decide().explanation()).contains("the answers differ");
        assertThat(scene.size()).isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource({"9,0,SCALE_IN", "8,0,HOLD", "6,3,SCALE_IN"})
    void yarnMustAccountForThreeQuartersOfTheNodes(int active, int unhealthy, Action action) {
        assertThat(scene("")
                        .load(0, 0)
                        .metric(Metrics.ACTIVE_NODES, active)
                        .metric(Metrics.UNHEALTHY_NODES, unhealthy)
                        .decide()
                        .action())
                .isEqualTo(action);
    }

    @ParameterizedTest
    @CsvSource({"7.5,0,true", "7.4,0,false", "3.75,6,true", "3.7,6,false"})
    void yarnMustAccountForThreeQuartersOfTheHealthyMemory(double nodesOfMemory, int unhealthy, boolean believed) {
        Scene scene = scene("").load(0, 0).metric(Metrics.UNHEALTHY_NODES, unhealthy);
        scene.metrics.remove(Metrics.MEMORY_TOTAL);
        Decision decision = scene.metric(Metrics.MEMORY_TOTAL, nodesOfMemory * Scene.NODE_MB)
                .decide();
        assertThat(decision.acts()).isEqualTo(believed);
        assertThat(decision.explanation().contains("too little for the nodes")).isEqualTo(!believed);
        assertThat(decision.conditions().contains("blind")).isEqualTo(!believed);
    }

    @Test
    void figuresThatAreOnlyOlderThanTheNewNodesAreNoBlindness() {
        Scene scene =
                new Scene("{min: 30, max: 50, demand: balanced}", 2).load(0, 0).metric(Metrics.ACTIVE_NODES, 4);
        scene.decide();
        assertThat(scene.after(2).sizes("task", 30, 20).decide().conditions()).isEmpty();
        assertThat(scene.after(2).settle().decide().conditions()).isEmpty();
        assertThat(scene.after(2)
                        .load(0, 0)
                        .metric(Metrics.ACTIVE_NODES, 4)
                        .decide()
                        .conditions())
                .containsExactly("blind");
    }

    /** The guard adds up three points. With one of them missing, the sum could only look smaller than it is. */
    @ParameterizedTest
    @CsvSource({"3,RULE_FIRED", "2,STALE_DATA"})
    void aGuardOnASumHoldsWhileAPointIsMissing(int points, Reason reason) {
        Scene scene = new Scene("""
        max: 50
        shuffle: remote
        rules: [{when: {metric: Queue, below: 1}, remove: 1}]
        holdScaleInWhile: [{metric: Writes, statistic: sum, above: 100, for: 15m}]
        """, 10);
        for (int point = 0; point < points; point++) {
            scene.after(5).metric("Writes", 1);
        }
        assertThat(scene.metric("Queue", 0).decide().reason()).isEqualTo(reason);
    }

    @Test
    void aRuleIsToldWhatWaits() {
        Scene scene =
                new Scene("{max: 50, shuffle: remote, rules: [{when: {metric: Queue, below: 1}, remove: 1}]}", 10);
        assertThat(scene.metric("Queue", 0)
                        .metric(Metrics.CONTAINERS_PENDING, 3)
                        .decide()
                        .explanation())
                .contains("containers are waiting (ContainerPending is 3)");
    }

    /** Ten machines run, and Trino has stopped on the last few. The others are fully busy. */
    @ParameterizedTest
    @CsvSource({"3,0,3", "3,1,2", "3,,3", "0,0,0"})
    void machinesOnWhichTrinoHasStoppedAreReplacedUnlessTheCoordinatorCountsThem(
            int stopped, Integer unread, int replaced) {
        Scene scene = new Scene("{max: 50, readTrino: true, demand: balanced}", 10);
        scene.trino = new TrinoLoad(
                0,
                1,
                0,
                IntStream.range(0, 10)
                        .mapToObj(n -> new TrinoLoad.Worker(
                                "w" + n,
                                "task",
                                "address",
                                n < 10 - stopped ? TrinoLoad.State.ACTIVE : TrinoLoad.State.STOPPED,
                                1,
                                0,
                                9999))
                        .toList(),
                unread);
        String explanation = scene.decide().explanation();
        assertThat(explanation.contains("in place of machines")).isEqualTo(replaced > 0);
        assertThat(replaced == 0 || explanation.contains("and " + replaced + " more in place"))
                .as(explanation)
                .isTrue();
    }
}
