package io.bellows.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.policy.Market;
import io.bellows.policy.Metrics;
import io.bellows.policy.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DemandTest {
    private static final String BALANCED = "{max: 200, demand: balanced}";

    @Test
    void doesNotFlapWhenFreeMemoryAlternatesEveryFiveMinutes() {
        Scene scene = new Scene(BALANCED, 18);
        List<Action> actions = new ArrayList<>();
        for (int minute = 0; minute < 180; minute++) {
            if (minute % 5 == 0) {
                scene.settle().load(minute % 10 == 0 ? 18 : 4, 0);
            }
            actions.add(scene.decide().action());
            scene.after(1);
        }
        assertThat(actions).containsOnly(Action.HOLD);
    }

    @Test
    void doesNotJumpToTheMaximumForABacklogSeenOnce() {
        Scene scene = new Scene(BALANCED, 10);
        IntStream.range(0, 12)
                .forEach(sample -> scene.after(5).settle().load(11, 0).decide());
        scene.after(5).load(12, 5000 / 8.0).decide();
        assertThat(scene.size()).isBetween(12, 35);
        assertThat(scene.after(5).load(2, 0).decide().action()).isNotEqualTo(Action.SCALE_OUT);
    }

    @Test
    void growsForLargeContainersThenStopsAndReleasesIfThatDoesNotHelp() {
        Scene scene = new Scene(BALANCED, 8);
        scene.load(7, 1).after(5).load(7, 1).after(5).load(7, 1);
        assertThat(scene.decide().action()).isEqualTo(Action.SCALE_OUT);
        int grown = scene.size();
        List<Decision> later = IntStream.range(0, 9)
                .mapToObj(sample -> scene.after(5).settle().load(7, 1).decide())
                .toList();
        assertThat(later)
                .noneMatch(decision -> decision.action() == Action.SCALE_OUT)
                .anyMatch(decision ->
                        decision.action() == Action.SCALE_IN && decision.reason() == Reason.GROWTH_NOT_HELPING);
        assertThat(scene.size()).isLessThan(8).isLessThan(grown);
    }

    @Test
    void aBacklogSeenOnceDoesNotFillASmallClusterEither() {
        assertThat(new Scene("{max: 20, demand: balanced}", 4)
                        .load(6, 5000 / 8.0)
                        .decide()
                        .targets())
                .isEqualTo(Map.of("task", 14));
    }

    @Test
    void doesNotShrinkOnFiguresOlderThanThoseItHasSeen() {
        Scene scene = new Scene(BALANCED, 30);
        scene.after(8).load(10, 9).decide();
        scene.metrics.clear();
        assertThat(scene.after(-8).load(0, 0).after(9).decide().reason()).isEqualTo(Reason.STALE_DATA);
    }

    @Test
    void cancelsItsOwnDrainOnlyWhenTheNextWouldGoFurther() {
        Scene scene = new Scene(BALANCED, 40).dataproc(Cluster.State.RUNNING, true);
        assertThat(scene.load(1, 0).decide().targets()).isEqualTo(Map.of("task", 20));
        scene.dataproc(Cluster.State.UPDATING, true);
        assertThat(IntStream.range(0, 12)
                        .mapToObj(sample -> scene.after(5).load(1, 0).decide().action()))
                .containsOnly(Action.HOLD);
        assertThat(scene.sizes("task", 20, 21).after(5).load(1, 0).decide().action())
                .isEqualTo(Action.CANCEL_DRAIN);
    }

    @Test
    void ignoresVcoresWhereTheSchedulerPlainlyDoes() {
        Scene scene = new Scene(BALANCED, 4)
                .metric(Metrics.MEMORY_ALLOCATED, 100 * 1024)
                .metric(Metrics.CONTAINERS_ALLOCATED, 100)
                .metric(Metrics.CONTAINERS_PENDING, 0);
        assertThat(scene.decide().action()).isNotEqualTo(Action.SCALE_OUT);
    }

    @Test
    void countsNodesOnOrder() {
        Scene scene = new Scene(BALANCED, 4).load(6, 20);
        assertThat(scene.decide().explanation()).contains("6 nodes in use + 3.16 for a backlog of 20", "4 → 9");
        assertThat(scene.after(1).decide().acts()).isFalse();
    }

    @Test
    void sizesByVcoresWhenTheyRunOutFirst() {
        Scene scene = new Scene(BALANCED, 8)
                .metric(Metrics.MEMORY_ALLOCATED, 80 * 1024)
                .metric(Metrics.CONTAINERS_ALLOCATED, 80)
                .metric(Metrics.CONTAINERS_PENDING, 0);
        assertThat(scene.decide().targets()).isEqualTo(Map.of("task", 10));
    }

    @Test
    void ordersFewerNodesFromAPoolOfLargerOnes() {
        Scene scene = new Scene(
                "{max: 200, demand: balanced, pools: [{name: task, max: 4}, {name: big, nodeMemoryMb: 98304, nodeVcores: 32}]}",
                4);
        assertThat(scene.pool(Pool.of("big", Role.TASK, Market.SPOT, 0, 0))
                        .load(6, 72)
                        .decide()
                        .targets())
                .isEqualTo(Map.of("big", 2));
    }

    @Test
    void learnsTheNodeSizeOnlyWhereWorkersAreAlike() {
        Function<String, Decision> withTaskType = type -> {
            Scene scene = new Scene(BALANCED, 4);
            scene.pools.replaceAll((id, pool) -> PoolBuilder.builder()
                    .id(id)
                    .role(pool.role())
                    .market(pool.market())
                    .requested(pool.requested())
                    .running(pool.running())
                    .instanceTypes(List.of(id.equals("task") ? type : "small"))
                    .build());
            return scene.load(6, 20).metric(Metrics.ACTIVE_NODES, 6).decide();
        };
        assertThat(withTaskType.apply("small").targets()).isEqualTo(Map.of("task", 9));
        assertThat(withTaskType.apply("large").explanation()).contains("add nodeMemoryMb");
    }

    @Test
    void theLargerOfDemandAndARuleWinsWithinTheStepCap() {
        String policy = "{max: 200, demand: balanced, %s rules: [{when: {metric: Queue, above: 0}, add: 30}]}";
        assertThat(new Scene(policy.formatted(""), 4)
                        .load(6, 20)
                        .metric("Queue", 1)
                        .decide()
                        .targets())
                .isEqualTo(Map.of("task", 34));
        assertThat(new Scene(policy.formatted("maxStepOut: 2,"), 4)
                        .load(6, 20)
                        .metric("Queue", 1)
                        .decide()
                        .targets())
                .isEqualTo(Map.of("task", 6));
        assertThat(new Scene(policy.formatted("maxStepIn: 3,"), 40)
                        .load(0, 0)
                        .metric("Queue", 0)
                        .decide()
                        .targets())
                .isEqualTo(Map.of("task", 37));
    }

    @Test
    void drainsForADayWhetherOrNotTheDrainCanBeTakenBack() {
        assertThat(new Scene(BALANCED, 9).load(0, 0).decide().gracefulDecommissionTimeoutSeconds())
                .isEqualTo(86_400);
        assertThat(new Scene(BALANCED, 9)
                        .dataproc(Cluster.State.RUNNING, false)
                        .load(0, 0)
                        .decide()
                        .gracefulDecommissionTimeoutSeconds())
                .isEqualTo(86_400);
    }

    @Test
    void managedLimitsCountCoreAndTaskTogetherInVcpus() {
        Scene scene = new Scene(
                "{\"ComputeLimits\": {\"UnitType\": \"VCPU\", \"MinimumCapacityUnits\": 8, \"MaximumCapacityUnits\": 60}}",
                1);
        assertThat(scene.load(3, 900).decide().targets()).isEqualTo(Map.of("task", 5));
    }
}
