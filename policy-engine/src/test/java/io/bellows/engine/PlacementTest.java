package io.bellows.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.engine.readings.YarnNode;
import io.bellows.policy.read.PolicyReader;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlacementTest {
    private static final String IDLE =
            "{max: 20, rules: [{when: {metric: YARNMemoryAvailablePercentage, above: 75}, remove: %d}]}";

    private static Scene scene(int remove, Pool.Trait trait, YarnNode... nodes) {
        Scene scene = new Scene(IDLE.formatted(remove), nodes.length);
        scene.nodes = List.of(nodes);
        return scene.trait("task", trait);
    }

    private static YarnNode node(String id, int containers, boolean master, Instant oldestApplication) {
        return Scene.node(id, containers).withApplicationMaster(master).withOldestApplication(oldestApplication);
    }

    private static YarnNode[] idle(int count, Instant application) {
        return IntStream.range(0, count)
                .mapToObj(n -> node("n" + n, 0, false, application))
                .toArray(YarnNode[]::new);
    }

    @Test
    void nodesThatHostApplicationMastersStay() {
        Scene scene = scene(
                4,
                Pool.Trait.CHOOSES_NODES,
                node("a", 1, true, null),
                node("b", 2, false, null),
                node("c", 1, true, null),
                node("d", 0, false, null),
                node("e", 1, false, null));
        Decision decision = scene.metric(Scene.FREE, 80).decide();
        assertThat(decision.targets()).isEqualTo(Map.of("task", 2));
        assertThat(decision.nodes().get("task"))
                .isEqualTo(new Decision.NodeChoice(List.of("d", "e", "b"), List.of("a", "c")));
    }

    @Test
    void growthDuringSomeoneElsesDrainNamesNoTrinoWorkerThatWasStaying() {
        Scene scene = new Scene("{min: 2, max: 20, readYarn: true, readTrino: true}", 5);
        scene.nodes = List.of(node("leaving", 0, false, null).withDraining(true), node("staying", 0, false, null));

        Decision decision = scene.trait("task", Pool.Trait.CHOOSES_NODES)
                .sizes("task", 1, 5)
                .decide();
        assertThat(decision.targets()).isEqualTo(Map.of("task", 2));
        assertThat(decision.nodes().get("task").remove()).containsExactly("leaving");
    }

    @Test
    void saysSoWhenPlacementIsUnknown() {
        Decision decision =
                new Scene(IDLE.formatted(3), 5).metric(Scene.FREE, 80).decide();
        assertThat(decision.targets()).isEqualTo(Map.of("task", 2));
        assertThat(decision.notes()).anyMatch(note -> note.contains("application masters"));
    }

    @Test
    void betweenTwoStagesTheStepIsCappedAndPossibleShuffleHoldersGoLast() {
        Scene scene = scene(8, Pool.Trait.CHOOSES_NODES, idle(8, null));
        scene.decide();
        Instant started = scene.after(1).now;
        scene.nodes = IntStream.range(0, 8)
                .mapToObj(n -> node("n" + n, n < 6 ? 4 : 0, false, started))
                .toList();
        scene.after(1).decide();
        scene.nodes = List.of(idle(8, started));
        Decision decision = scene.after(1).metric(Scene.FREE, 80).decide();
        assertThat(decision.nodes().get("task").remove()).containsExactly("n6", "n7", "n0", "n1");
        assertThat(decision.gracefulDecommissionTimeoutSeconds()).isPositive();
    }

    @Test
    void withoutAChoiceOfNodesOnlyAsManyGoAsAreIdle() {
        Scene scene = scene(
                3,
                Pool.Trait.UNTIMED_DRAIN,
                node("a", 1, false, null),
                node("b", 2, false, null),
                node("c", 0, false, null));
        assertThat(scene.metric(Scene.FREE, 80).decide().targets()).isEqualTo(Map.of("task", 2));
    }

    @Test
    void nodesGoInOrderOfHowLittleTheyDoAndThoseOfOtherPoolsAreNeverNamed() {
        Scene scene = new Scene("{max: 20, shuffle: remote, rules: [{when: {metric: Queue, below: 1}, remove: 4}]}", 5)
                .trait("task", Pool.Trait.CHOOSES_NODES);
        scene.nodes(
                Scene.node("a-core", 0).withPool("core"),
                Scene.node("b-more-data", 1).withSpark(1, 9.0, null, null, null),
                Scene.node("c-less-data", 1).withSpark(1, 5.0, null, null, null),
                Scene.node("d-two-tasks", 1).withSpark(2, 0.0, null, null, null),
                Scene.node("e-one-task", 1).withSpark(1, 0.0, null, null, null),
                Scene.node("f-sick", 2).withSick(true));
        assertThat(scene.metric("Queue", 0).decide().nodes().get("task"))
                .isEqualTo(new Decision.NodeChoice(
                        List.of("f-sick", "e-one-task", "d-two-tasks", "c-less-data"), List.of("b-more-data")));
    }

    @Test
    void withoutADrainBusyNodesStayEvenIfTheyAreSick() {
        Scene scene = new Scene(IDLE.formatted(2), 2)
                .nodes(node("busy", 1, false, null).withSick(true), node("empty", 0, false, null));
        scene.pool(scene.pools.get("task").withTraits(List.of(Pool.Trait.CHOOSES_NODES, Pool.Trait.NO_DRAIN)));
        Decision decision = scene.metric(Scene.FREE, 80).decide();
        assertThat(decision.nodes().get("task").remove()).containsExactly("empty");
        assertThat(decision.explanation()).contains("1 run containers, which the cloud would not wait for");
    }

    @Test
    void aMachineThatYarnDoesNotListStaysUnlessAMaximumDemandsIt() {
        Scene scene = scene(3, Pool.Trait.CHOOSES_NODES, idle(3, null)).sizes("task", 4, 4);
        scene.policy = PolicyReader.read("p", IDLE.formatted(4)).orElseThrow();
        assertThat(scene.metric(Scene.FREE, 80).decide().explanation()).contains("1 cannot be matched", "4 → 1");
        Scene above =
                new Scene("max: 1", 4).trait("task", Pool.Trait.CHOOSES_NODES).nodes(idle(1, null));
        assertThat(above.decide().targets()).isEqualTo(Map.of("task", 1));
    }

    @Test
    void noNodeIsNamedInPlaceOfADrainingOneThatYarnDoesNotList() {
        Scene scene = new Scene("max: 2", 3)
                .sizes("task", 3, 4)
                .trait("task", Pool.Trait.CHOOSES_NODES)
                .nodes(idle(3, null));
        Decision decision = scene.decide();
        assertThat(decision.targets()).isEqualTo(Map.of("task", 2));
        assertThat(decision.nodes().get("task").remove()).containsExactly("n0");
    }
}
