package io.bellows.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.engine.metrics.InstanceTypes;
import io.bellows.policy.Market;
import io.bellows.policy.Metrics;
import io.bellows.policy.Role;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImperfectDataTest {
    private static final String BALANCED = "{max: 200, demand: balanced}";
    private static final String IDLE =
            "max: 50\nrules: [{when: {metric: YARNMemoryAvailablePercentage, above: 75}, remove: 4}]\n";

    private static Pool typed(String id, Role role, int size, int weight, String type) {
        return PoolBuilder.builder()
                .id(id)
                .role(role)
                .market(Market.SPOT)
                .requested(size)
                .running(size)
                .weight(weight)
                .instanceTypes(List.of(type))
                .build();
    }

    @ParameterizedTest
    @CsvSource({"0,0,false", "12,0,false", "30,0,false", "39,0,true", "20,22,true"})
    void figuresThatCoverClearlyFewerNodesThanTheCloudRunsNeverShrink(int active, int unhealthy, boolean shrinks) {
        for (String policy : List.of(BALANCED, IDLE)) {
            Decision decision = new Scene(policy, 40)
                    .load(0, 0)
                    .metric(Scene.FREE, 100)
                    .metric(Metrics.ACTIVE_NODES, active)
                    .metric(Metrics.UNHEALTHY_NODES, unhealthy)
                    .decide();
            assertThat(decision.acts()).isEqualTo(shrinks);
            assertThat(decision.explanation().contains("of the 42 nodes")).isNotEqualTo(shrinks);
        }
    }

    @Test
    void aTotalThatLeavesOutLabelledNodesNeverShrinks() {
        Scene scene = new Scene(BALANCED, 9)
                .metric(Metrics.MEMORY_ALLOCATED, 0)
                .metric(Metrics.CONTAINERS_PENDING, 0)
                .metric(Metrics.MEMORY_TOTAL, 2 * Scene.NODE_MB)
                .metric(Metrics.ACTIVE_NODES, 11);
        assertThat(scene.decide().reason()).isEqualTo(Reason.STALE_DATA);
    }

    @Test
    void aMachineThatYarnDoesNotListIsNotIdle() {
        Scene scene = new Scene(IDLE, 5).trait("task", Pool.Trait.CHOOSES_NODES).metric(Scene.FREE, 90);
        scene.nodes = List.of(Scene.node("a", 0).withOldestApplication(null));
        Decision decision = scene.decide();
        assertThat(decision.targets()).isEqualTo(Map.of("task", 4));
        assertThat(decision.nodes().get("task").remove()).containsExactly("a");
        assertThat(decision.explanation()).contains("4 of task: 4 cannot be matched");
    }

    @Test
    void sickNodesAreReplacedWithinTheMaximumAndNamed() {
        Scene scene = new Scene("{max: 12, demand: balanced}", 8).load(4, 3);
        scene.nodes = IntStream.range(0, 8)
                .mapToObj(n -> Scene.node("n" + n, 0))
                .map(node -> node.id().compareTo("n6") < 0 ? node.withSick(true) : node)
                .toList();
        Decision decision = scene.decide();
        assertThat(decision.targets().get("task")).isBetween(10, 12);
        assertThat(decision.notes()).anyMatch(note -> note.matches("6 of 10 nodes are unhealthy.*n0, n1.*"));
    }

    @Test
    void lostNodesThatTheCloudHasReplacedAreNotSick() {
        Decision decision = new Scene(BALANCED, 8)
                .load(8.8, 0)
                .metric(Metrics.ACTIVE_NODES, 10)
                .metric(Metrics.LOST_NODES, 30)
                .decide();
        assertThat(decision.acts()).isFalse();
        assertThat(decision.notes()).isEmpty();
    }

    @Test
    void aBacklogSeriesThatWentStaleBlocksAShrinkAndOneThatWasNeverThereDoesNot() {
        Scene had = new Scene(IDLE, 9).metric(Metrics.CONTAINERS_PENDING, 0).after(20);
        assertThat(had.metric(Scene.FREE, 90).decide().explanation()).contains("ContainerPending is stale");
        assertThat(new Scene(IDLE, 9).metric(Scene.FREE, 90).decide().acts()).isTrue();
    }

    @Test
    void missingZeroLetsAMetricThatIsPublishedOnlyUnderLoadFallSilent() {
        Scene scene = new Scene(IDLE + "holdScaleInWhile: [{metric: Queries, above: 0, for: 10m, missing: zero}]", 9)
                .point("Queries", new Point(Scene.START, 3, 60));
        assertThat(scene.after(2).metric(Scene.FREE, 90).decide().reason()).isEqualTo(Reason.SCALE_IN_HELD);
        assertThat(scene.after(7).metric(Scene.FREE, 90).decide().reason()).isEqualTo(Reason.SCALE_IN_HELD);
        assertThat(scene.after(7).metric(Scene.FREE, 90).decide().action()).isEqualTo(Action.SCALE_IN);
        String rule = "{max: 9, rules: [{when: {metric: Jobs, statistic: %s, atMost: 0, missing: zero}, remove: 1}]}";
        assertThat(Stream.of("sum", "sample-count", "average"))
                .allMatch(statistic ->
                        new Scene(rule.formatted(statistic), 3).decide().acts());
    }

    @Test
    void anEventThatIsRepeatedChangesNothing() {
        Scene scene = new Scene(BALANCED, 0).load(2, 400);
        scene.decide();
        for (int repeat = 0; repeat < 10; repeat++) {
            scene.now = scene.now.plusSeconds(3);
            assertThat(scene.load(2, 400).decide().acts()).isFalse();
        }
    }

    @Test
    void theLengthOfTasksDoesNotDependOnHowOftenTheLoadIsSeen() {
        List<Double> estimates = Stream.of(10, 60, 300)
                .map(interval -> {
                    Scene scene = new Scene("{max: 10, demand: balanced}", 10);
                    String explanation = "";
                    for (int second = 0; second <= 3600; second += interval) {
                        scene.now = Scene.START.plusSeconds(second);
                        scene.metrics.clear();
                        explanation = scene.load(12, 30 + 3 * Math.sin(second))
                                .decide()
                                .explanation();
                    }
                    return Double.valueOf(explanation.replaceFirst(".*about ([\\d.]+)m.*", "$1"));
                })
                .toList();
        assertThat(Collections.max(estimates)).isLessThan(1.15 * Collections.min(estimates));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2, 3, 7})
    void anExactSizeBetweenTwoWholeNodesComesToRest(int start) {
        Scene scene = new Scene("{max: 99, unit: vcpus, rules: [{when: {metric: On, above: 0}, size: 20}]}", start);
        List<Integer> sizes = IntStream.range(0, 12)
                .mapToObj(round -> {
                    scene.after(10).settle().metric("On", 1).decide();
                    return scene.size();
                })
                .toList();
        assertThat(sizes).containsOnly(3);
    }

    @Test
    void unlikePoolsAreSizedFromTheirTypesAndCorrectedByYarnsTotal() {
        Function<Double, String> runningNodes = share -> new Scene(BALANCED, 0)
                .pool(typed("core", Role.CORE, 2, 1, "m5.xlarge"))
                .pool(typed("task", Role.TASK, 4, 1, "r5.4xlarge"))
                .metric(Metrics.MEMORY_ALLOCATED, 2 * 122_880)
                .metric(Metrics.CONTAINERS_PENDING, 0)
                .metric(Metrics.ACTIVE_NODES, 6)
                .metric(Metrics.MEMORY_TOTAL, share * (2 * 12_288 + 4 * 122_880))
                .decide()
                .explanation();
        assertThat(runningNodes.apply(1.0)).startsWith("demand: 2 nodes in use");
        assertThat(runningNodes.apply(0.8)).startsWith("demand: 2.5 nodes in use");
    }

    @ParameterizedTest
    @CsvSource({"c5.9xlarge,65536,36", "m7g.large,6144,2", "n2-highmem-4,26214,4", "n2-custom-6-20480,16384,6"})
    void aTypesNameGivesItsSize(String type, int memoryMb, int vcores) {
        assertThat(InstanceTypes.machine(type).map(size -> List.of((int) size.memoryMb(), (int) size.vcores())))
                .contains(List.of(memoryMb, vcores));
    }

    @Test
    void theExplanationShowsTheStepFromNodesToFleetUnitsAndAFloor() {
        Scene fleet = new Scene(BALANCED, 0).pool(typed("task", Role.TASK, 4, 4, "m5.2xlarge"));
        assertThat(fleet.load(3, 9).decide().explanation()).contains("a node counts as 4 units");
        Decision floored =
                new Scene("{min: 7, max: 20, demand: cost}", 7).load(0, 0).decide();
        assertThat(floored.reason()).isEqualTo(Reason.AT_MINIMUM);
        assertThat(floored.explanation()).contains("the minimum is 7");
    }

    @Test
    void aRuleThatDoesNotFireShowsTheValueThatItWasHeldAgainst() {
        Scene scene = new Scene("{max: 9, rules: [{when: {metric: Jobs, statistic: sum, below: 20}, remove: 1}]}", 4);
        IntStream.range(0, 5).forEach(minute -> scene.after(1).point("Jobs", new Point(scene.now, 7, 60)));
        assertThat(scene.decide().explanation()).endsWith("Jobs:sum is 35");
    }

    @Test
    void aFleetThatWasSeenWithSpotKeepsGrowingOnSpotAndOnDemandIsNeverBoughtInSilence() {
        Scene scene = new Scene("{max: 20, rules: [{when: {metric: On, above: 0}, add: 3}]}", 0);
        scene.pools.remove("task");
        scene.pool(Pool.of("f/on-demand", Role.TASK, Market.ON_DEMAND, 0, 0))
                .pool(Pool.of("f/spot", Role.TASK, Market.SPOT, 2, 2))
                .decide();
        scene.after(1).sizes("f/on-demand", 2, 2).sizes("f/spot", 0, 0).decide();
        assertThat(scene.after(1).metric("On", 1).decide().targets()).isEqualTo(Map.of("f/spot", 3));
        scene.memory = Memory.empty();
        assertThat(scene.sizes("f/spot", 0, 0).decide().explanation())
                .endsWith("2 → 5, which buys 3 at the on-demand price");
    }

    @ParameterizedTest
    @ValueSource(strings = {"2026-03-07T12:00:00Z", "2026-10-31T12:00:00Z"})
    void windowsThatMeetStillDoWhenTheClocksChange(Instant dayBefore) {
        Scene scene = new Scene("""
                max: 9
                schedules:
                  - {cron: "0 6 * * *", zone: America/Chicago, for: 14h, min: 5}
                  - {cron: "0 20 * * *", zone: America/Chicago, for: 10h, min: 3}""", 5);
        for (int quarter = 0; quarter < 4 * 48; quarter++) {
            scene.now = dayBefore.plusSeconds(900L * quarter);
            int hour = scene.now.atZone(ZoneId.of("America/Chicago")).getHour();
            assertThat(scene.decide().sizes().min()).as("at %s", scene.now).isEqualTo(hour >= 6 && hour < 20 ? 5 : 3);
        }
    }

    @Test
    void ofTwoFreezesTheLaterEndCounts() {
        Scene scene = new Scene(
                "{max: 9, schedules: [{cron: 0 8 * * *, for: 5h, freeze: true}, {cron: 0 8 * * *, for: 2h, freeze: true}]}",
                1);
        assertThat(scene.decide().nextActionAt()).isEqualTo("2026-03-02T13:00:00Z");
    }
}
