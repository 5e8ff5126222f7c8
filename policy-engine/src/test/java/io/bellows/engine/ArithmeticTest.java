package io.bellows.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.policy.Market;
import io.bellows.policy.Metrics;
import io.bellows.policy.Role;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The sums and the pace that the manual's page on demand gives. */
class ArithmeticTest {
    private static Scene remote(int nodes) {
        return new Scene("{max: 200, demand: balanced, shuffle: remote}", nodes);
    }

    private static Scene keepingData(int nodes) {
        return new Scene("{max: 200, demand: balanced}", nodes).drainWaitsFor(Cluster.DrainWaitsFor.CONTAINERS);
    }

    @Test
    void theSpareNodesAreARootOfThoseInUse() {
        assertThat(remote(14).load(16, 0).decide().explanation())
                .isEqualTo("demand: 16 nodes in use + 1.4 spare = 17.4, of which 2 are fixed; 14 → 16");
    }

    @Test
    void sickNodesAreReplacedOnlyWhileThereIsWork() {
        assertThat(remote(14)
                        .load(13, 0)
                        .metric(Metrics.UNHEALTHY_NODES, 3)
                        .decide()
                        .explanation())
                .contains("= 14.26, and 3 more in place of sick nodes", "14 → 16");
        assertThat(remote(14)
                        .load(0, 0)
                        .metric(Metrics.UNHEALTHY_NODES, 3)
                        .decide()
                        .explanation())
                .doesNotContain("sick")
                .contains("14 → 0");
    }

    @ParameterizedTest
    @CsvSource({"2,6", "10,2", "30,2.88"})
    void whereNodesAreKeptForTheirDataOnlyASmallClusterGrowsInHaste(int nodes, String extra) {
        assertThat(keepingData(nodes)
                        .load(nodes + 2, nodes == 10 ? 8 : 32)
                        .decide()
                        .explanation())
                .contains("+ " + extra + " for a backlog", "+ 0 spare");
    }

    @ParameterizedTest
    @CsvSource({"APPLICATIONS,local,0", "APPLICATIONS,remote,1.4", "SHUFFLE,local,1.4"})
    void noSpareNodesAreOrderedWhereADrainWouldWaitForApplications(
            Cluster.DrainWaitsFor waits, String shuffle, String spare) {
        assertThat(new Scene("{max: 200, demand: balanced, shuffle: " + shuffle + "}", 14)
                        .drainWaitsFor(waits)
                        .load(16, 0)
                        .decide()
                        .explanation())
                .contains("+ " + spare + " spare");
    }

    @ParameterizedTest
    @CsvSource({"26,false", "27,true"})
    void aPatientOrderThatStillBootsIsRaisedOnlyByHalfOrMore(int inUse, boolean raised) {
        Decision decision = keepingData(10).sizes("task", 20, 10).load(inUse, 0).decide();
        assertThat(decision.acts()).isEqualTo(raised);
        assertThat(decision.explanation().contains("too little to add to the 10 on order"))
                .isEqualTo(!raised);
    }

    @Test
    void anOrderWithoutDataAtRiskIsRaisedByAnyAmount() {
        assertThat(remote(10).sizes("task", 20, 10).load(22, 0).decide().targets())
                .isEqualTo(Map.of("task", 22));
    }

    @ParameterizedTest
    @CsvSource({"40,20", "41,20", "6,2"})
    void whileWorkRunsOneStepRemovesHalfOrFour(int nodes, int left) {
        Decision decision = remote(nodes).load(1, 0).decide();
        assertThat(decision.targets()).isEqualTo(Map.of("task", left));
        assertThat(decision.explanation()).contains("one step removes at most half");
    }

    @ParameterizedTest
    @CsvSource({"10,3", "3,10", "1,30"})
    void aSurplusWaitsForThirtyNodeMinutes(int surplus, int minutes) {
        Scene scene = new Scene("{max: " + surplus + ", demand: balanced, shuffle: remote}", surplus + 1).load(0, 0);
        scene.decide();
        Decision decision = scene.settle().after(1).load(0, 0).decide();
        assertThat(decision.explanation()).contains(surplus + " too many is not yet worth a resize");
        assertThat(decision.nextActionAt())
                .isAfterOrEqualTo(Scene.START.plusSeconds(60L * minutes))
                .isBeforeOrEqualTo(Scene.START.plusSeconds(60L * minutes + 60));
        assertThat(scene.after(minutes).load(0, 0).decide().explanation()).endsWith(surplus + " → 0");
    }

    @Test
    void nothingIsRemovedWhileContainersWait() {
        Decision decision = remote(30).load(4, 1).decide();
        assertThat(decision.reason()).isEqualTo(Reason.WORK_WAITING);
        assertThat(decision.explanation()).endsWith("nothing is removed while containers wait");
    }

    @Test
    void workThatExactlyFillsTheNodesNeedsNoMore() {
        assertThat(keepingData(10).load(12, 0).decide().reason()).isEqualTo(Reason.STEADY);
    }

    @Test
    void aNeedBeyondTheMaximumIsNamedAsSuch() {
        assertThat(new Scene("{max: 10, demand: balanced}", 10)
                        .load(12, 50)
                        .decide()
                        .reason())
                .isEqualTo(Reason.AT_MAXIMUM);
    }

    @Test
    void aMinimumIsNamedOnlyWhereItKeepsNodes() {
        assertThat(new Scene("{min: 3, max: 10, demand: balanced}", 3)
                        .load(0, 0)
                        .decide()
                        .explanation())
                .contains("the minimum is 3");
        assertThat(remote(0).load(0, 0).decide().explanation()).doesNotContain("but");
    }

    @Test
    void vcoresCountOnlyIfThoseOfEveryPoolWithNodesAreKnown() {
        Scene known = remote(8)
                .pool(Pool.of("empty", Role.CORE, Market.ON_DEMAND, 0, 0)
                        .withNodeMemoryMb(Scene.NODE_MB)
                        .withNodeVcores(null));
        Scene unknown = remote(8)
                .pool(Pool.of("core", Role.CORE, Market.ON_DEMAND, 2, 2)
                        .withNodeMemoryMb(Scene.NODE_MB)
                        .withNodeVcores(null));
        assertThat(List.of(known, unknown))
                .map(scene -> scene.metric(Metrics.MEMORY_ALLOCATED, 80 * 1024)
                        .metric(Metrics.CONTAINERS_ALLOCATED, 80)
                        .metric(Metrics.VCORES_TOTAL, 80)
                        .metric(Metrics.CONTAINERS_PENDING, 0)
                        .decide()
                        .action())
                .containsExactly(Action.SCALE_OUT, Action.SCALE_IN);
    }

    @ParameterizedTest
    @CsvSource({"0,0,4", "1,0,5", "0,1,5"})
    void reservedMemoryAndVcoresThatRunOutCountAsWork(int reserved, int moreVcores, int inUse) {
        Scene scene = keepingData(8)
                .load(4, 0)
                .metric(Metrics.MEMORY_RESERVED, reserved * Scene.NODE_MB)
                .metric(Metrics.VCORES_ALLOCATED, 8 * (4 + moreVcores));
        assertThat(scene.decide().explanation()).startsWith("demand: " + inUse + " nodes in use");
    }

    @Test
    void waitingContainersAreTakenToBeLikeTheRunningOnes() {
        Scene scene = remote(2)
                .metric(Metrics.MEMORY_ALLOCATED, 4 * Scene.NODE_MB)
                .metric(Metrics.CONTAINERS_ALLOCATED, 8)
                .metric(Metrics.CONTAINERS_PENDING, 10);
        assertThat(scene.decide().explanation()).contains("for a backlog of 5 ");
    }
}
