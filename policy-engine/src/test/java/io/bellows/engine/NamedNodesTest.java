package io.bellows.engine;

import static io.bellows.engine.Cluster.DrainWaitsFor.CONTAINERS;
import static io.bellows.engine.Cluster.DrainWaitsFor.SHUFFLE;
import static io.bellows.engine.Scene.node;
import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.engine.readings.TrinoLoad;
import io.bellows.engine.readings.YarnNode;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A needed node is not named for removal, also where the number that must go was settled without it. */
class NamedNodesTest {
    private static final String EMPTY = "{max: 50, rules: [{when: {metric: On, above: 0}, size: 0}]%s}";
    private static final YarnNode MASTER = node("master", 1).withApplicationMaster(true);
    private static final YarnNode DATA = node("data", 0).withSpark(0, 9.0, "application_1_0001", null, null);
    private static final YarnNode FREE = node("free", 0).withSpark(0, 0.0, null, null, null);

    private static Scene scene(String policy, Cluster.DrainWaitsFor waitsFor, YarnNode... nodes) {
        return new Scene(policy, nodes.length)
                .trait("task", Pool.Trait.CHOOSES_NODES)
                .drainWaitsFor(waitsFor)
                .nodes(nodes);
    }

    private static TrinoLoad.Worker worker(String id, double cpu) {
        return new TrinoLoad.Worker(id, "task", id, TrinoLoad.State.ACTIVE, cpu, 0, 9999);
    }

    @Test
    void aTrinoWorkerIsNotDrainedWhileSparkNeedsItsMachineHoweverIdleItIs() {
        Scene scene = scene(EMPTY.formatted(", readTrino: true"), CONTAINERS, MASTER, DATA, FREE);
        scene.trino = new TrinoLoad(0, 0, 0, List.of(worker("master", 0), worker("data", 0), worker("free", 0.1)), 0);
        scene.metric("On", 1).decide();
        assertThat(scene.memory.drainingWorkers()).containsExactly("free");
    }

    /** An old Trino cannot be called back, so its worker is removed although the shrink is no longer wanted. */
    @ParameterizedTest
    @CsvSource({"true,SCALE_IN", "false,HOLD"})
    void aTrinoWorkerThatHasShutDownGoesOnlyIfYarnShowsThatNoJobNeedsItsMachine(boolean yarnAnswers, Action action) {
        Scene scene = scene(EMPTY.formatted(", readTrino: true"), CONTAINERS, DATA, FREE);
        scene.trino = new TrinoLoad(0, 0, 0, List.of(worker("data", 0), worker("free", 0)), 0);
        scene.metric("On", 1).decide();
        TrinoLoad.Worker stopped = new TrinoLoad.Worker("free", "task", "free", TrinoLoad.State.STOPPED, 0, 0, 9999);
        scene.trino = new TrinoLoad(0, 0, 0, List.of(worker("data", 0), stopped), 0);
        scene.nodes = yarnAnswers ? scene.nodes : null;
        assertThat(scene.after(6).metric("On", 0).decide().action()).isEqualTo(action);
    }

    /** Someone has emptied the pool, and YARN does not show the drain yet. The minimum takes back only one node. */
    @ParameterizedTest
    @CsvSource({"CONTAINERS,free", "SHUFFLE,free data"})
    void growthDuringADrainNamesOnlyNodesWhoseRemovalLosesNothing(Cluster.DrainWaitsFor waitsFor, String named) {
        Scene scene = scene("{min: 1, max: 9}", waitsFor, MASTER, MASTER.withId("other-master"), DATA, FREE);
        Decision.NodeChoice choice = scene.sizes("task", 0, 4).decide().nodes().get("task");
        assertThat(choice.remove()).containsExactly(named.split(" "));
        assertThat(choice.protect()).containsExactly("other-master");
    }

    @Test
    void nodesThatDrainAlreadyCountTowardTheQuarterThatMayWaitForData() {
        YarnNode[] nodes = IntStream.range(0, 8)
                .mapToObj(number -> DATA.withId("n" + number).withDraining(number == 7))
                .toArray(YarnNode[]::new);
        Scene scene = scene("{max: 50, demand: balanced}", SHUFFLE, nodes).sizes("task", 7, 8);
        Decision decision = scene.load(0, 0).decide();
        assertThat(decision.targets()).isEqualTo(Map.of("task", 6));
        assertThat(decision.nodes().get("task").remove()).containsExactly("n7", "n0");
    }

    @Test
    void aMaximumDrainsANodeThatOnlyMayHoldDataWhereSparkCannotBeAsked() {
        Scene scene = scene("max: 1", CONTAINERS, node("a", 0), node("b", 0));
        Decision decision = scene.decide();
        assertThat(decision.nodes().get("task").remove()).containsExactly("a");
        assertThat(decision.explanation()).contains("may have to make their shuffle data again");
    }

    /** A pass asks where the output lies only once it wants a shrink, and that second reading may fail. */
    @Test
    void aMaximumLeavesSuchANodeWhereSparkCanBeAskedAndHasNotBeen() {
        Scene scene = scene("max: 1", CONTAINERS, node("a", 0), node("b", 0));
        scene.spark = List.of();
        assertThat(scene.decide().acts()).isFalse();
    }

    @Test
    void aNodeAtWorkMayHoldTheDataOfAnApplicationThatBeganAfterThePassDid() {
        YarnNode busy = node("busy", 1).withOldestApplication(Scene.START.plusSeconds(5));
        assertThat(scene(EMPTY.formatted(""), CONTAINERS, busy)
                        .metric("On", 1)
                        .decide()
                        .reason())
                .isEqualTo(Reason.NODES_IN_USE);
    }

    /** The ordered nodes may arrive just before the call, which is then a shrink. */
    @ParameterizedTest
    @CsvSource({"true,free data", "false,data"})
    void theWithdrawalOfAnOrderProtectsTheNodesThatRun(boolean yarnAnswers, String spared) {
        Scene scene = scene("{max: 9, pools: [{market: spot}, {market: on-demand}]}", CONTAINERS, DATA, FREE)
                .pool(Pool.of("backup", Role.TASK, Market.ON_DEMAND, 0, 0))
                .sizes("task", 5, 2);
        scene.decide();
        scene.after(20).nodes = yarnAnswers ? scene.nodes : null;
        Decision decision = scene.decide();
        assertThat(decision.targets()).isEqualTo(Map.of("task", 2, "backup", 3));
        assertThat(decision.nodes())
                .isEqualTo(Map.of("task", new Decision.NodeChoice(List.of(), List.of(spared.split(" ")))));
    }

    @Test
    void theWithdrawalOfAnOrderProtectsTrinosWorkersWhereThereIsNoYarn() {
        Scene scene = new Scene("{max: 1, readTrino: true}", 1)
                .trait("task", Pool.Trait.CHOOSES_NODES)
                .sizes("task", 3, 1);
        scene.trino = new TrinoLoad(0, 1, 0, List.of(worker("busy", 1)), 0);
        assertThat(scene.decide().nodes().get("task").protect()).containsExactly("busy");
    }

    /** Spark lets an idle executor go at any moment, and its node then looks like any other empty one. */
    @ParameterizedTest
    @CsvSource({"0,false", "1,true"})
    void aFleetHoldsWhileANodeWithDataHasOnlyIdleExecutors(int tasks, boolean shrinks) {
        Scene scene =
                scene(EMPTY.formatted(""), CONTAINERS, DATA.withContainers(1).withRunningTasks(tasks), FREE);
        assertThat(scene.trait("task", Pool.Trait.UNTIMED_DRAIN)
                        .metric("On", 1)
                        .decide()
                        .acts())
                .isEqualTo(shrinks);
    }
}
