package io.bellows.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.engine.memory.FallbackState;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.policy.read.PolicyReader;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ShortageTest {
    private static final String POLICY =
            "{max: 20, pools: [{market: spot}, {market: on-demand}], holdScaleInWhile: [{metric: Queries, above: 0}]}";

    private static Scene withBackup(String policy) {
        return new Scene(policy, 4).pool(Pool.of("backup", Role.TASK, Market.ON_DEMAND, 0, 0));
    }

    /** Four on-demand nodes stand in, and four spot nodes have just been ordered again. No metric has any data. */
    private static Scene movingBack() {
        Scene scene = withBackup(POLICY).sizes("task", 4, 0);
        scene.decide();
        assertThat(scene.after(20).decide().targets()).isEqualTo(Map.of("task", 0, "backup", 4));
        scene.after(5).sizes("task", 0, 0).sizes("backup", 4, 4).decide();
        assertThat(scene.after(15).decide().targets()).isEqualTo(Map.of("task", 4));
        scene.after(1).sizes("task", 4, 0).decide();
        return scene;
    }

    @Test
    void aFleetThatTimesOutPartlyFilledFallsBackInsteadOfOrderingAgain() {
        Scene scene = withBackup("{min: 10, max: 20, pools: [{market: spot}, {market: on-demand}]}");
        scene.trait("task", Pool.Trait.UNTIMED_DRAIN).decide();
        scene.after(1).decide();
        scene.after(4).sizes("task", 10, 5).decide();
        assertThat(scene.after(15).sizes("task", 5, 5).decide().targets()).isEqualTo(Map.of("backup", 5));
    }

    @Test
    void noShrinkQueuesBehindAFleetsDrainButGrowthMay() {
        Scene scene = new Scene("{max: 20, demand: balanced, shuffle: remote}", 13).sizes("task", 12, 13);
        scene.pool(scene.pools.get("task").withTraits(List.of(Pool.Trait.UNTIMED_DRAIN, Pool.Trait.RESIZING)));
        assertThat(scene.load(0, 0).decide().explanation()).contains("a fleet takes one order at a time");
        assertThat(scene.after(5).load(15, 40).decide().action()).isEqualTo(Action.SCALE_OUT);
    }

    @Test
    void aFleetThatTimedOutBetweenTwoLooksIsNotTakenForSomeoneElsesResize() {
        Scene scene = withBackup("{min: 10, max: 20, pools: [{market: spot}, {market: on-demand}]}");
        scene.trait("task", Pool.Trait.UNTIMED_DRAIN).decide();

        Decision next = scene.after(25).sizes("task", 5, 5).decide();
        assertThat(next.targets()).isEqualTo(Map.of("backup", 5));
        assertThat(next.notes()).noneMatch(note -> note.contains("Someone else"));
    }

    @Test
    void aFleetThatLostItsNodesAndTimedOutUnseenIsBroughtBackToItsMinimum() {
        Scene scene = withBackup("{min: 10, max: 20, pools: [{market: spot}, {market: on-demand}]}");
        scene.trait("task", Pool.Trait.UNTIMED_DRAIN).sizes("task", 4, 0).decide();

        assertThat(scene.after(25).sizes("task", 0, 0).decide().targets()).isEqualTo(Map.of("backup", 10));
    }

    @Test
    void anOrderForOneMarketOfAFleetAlsoTimesOutTheNodesThatTheOtherLosesMeanwhile() {
        Scene scene = new Scene("{max: 20, pools: [{name: if-T/on-demand, min: 3}, {name: if-T/spot}]}", 0)
                .pool(Pool.of("if-T/spot", Role.TASK, Market.SPOT, 2, 2))
                .pool(Pool.of("if-T/on-demand", Role.TASK, Market.ON_DEMAND, 0, 0));
        scene.trait("if-T/spot", Pool.Trait.UNTIMED_DRAIN).decide();
        scene.after(8).sizes("if-T/spot", 2, 1).sizes("if-T/on-demand", 3, 0).decide();

        Decision next = scene.after(12)
                .sizes("if-T/spot", 1, 1)
                .sizes("if-T/on-demand", 3, 3)
                .decide();
        assertThat(next.notes()).noneMatch(note -> note.contains("Someone else"));
        assertThat(next.targets()).isEqualTo(Map.of("if-T/on-demand", 4));
    }

    @Test
    void anOrderThatAFleetCutShortStillStartsItsRulesCooldown() {
        Scene scene = new Scene("""
                max: 20
                rules: [{when: {metric: Load, above: 5}, add: 4, cooldown: 30m}, {when: {metric: Load, below: 1}, remove: 4}]""", 4);
        scene.trait("task", Pool.Trait.UNTIMED_DRAIN).metric("Load", 9).decide();
        scene.after(5).sizes("task", 8, 5).decide();

        assertThat(scene.after(20)
                        .sizes("task", 5, 5)
                        .metric("Load", 0)
                        .decide()
                        .reason())
                .isEqualTo(Reason.COOLDOWN);
    }

    @Test
    void aMaximumComesBeforeMakingUpForAFleetsTimeout() {
        Scene scene = withBackup("{min: 10, max: 12, pools: [{market: spot}, {market: on-demand}]}");
        scene.trait("task", Pool.Trait.UNTIMED_DRAIN).decide();
        scene.after(5).sizes("task", 10, 5).decide();

        assertThat(scene.after(20)
                        .sizes("task", 5, 5)
                        .sizes("backup", 14, 14)
                        .decide()
                        .sizes()
                        .wanted())
                .isEqualTo(12);
    }

    @Test
    void anUnmetMoveBackIsWithdrawnOnlyOnFreshData() {
        Scene scene = movingBack();
        assertThat(scene.after(25).decide().reason()).isEqualTo(Reason.STALE_DATA);
        assertThat(scene.metric("Queries", 0).decide().targets()).isEqualTo(Map.of("task", 0));
    }

    @Test
    void standInsThatAGuardKeepsAreReportedAndStillCountTowardTheMaximum() {
        Scene scene = movingBack().after(5).sizes("task", 4, 4);
        Decision held = scene.decide();
        assertThat(held.sizes().requested()).isEqualTo(8);
        assertThat(held.notes()).anyMatch(note -> note.contains("do not drain yet: Queries has no datapoint"));

        scene.policy =
                PolicyReader.read("test", POLICY.replace("max: 20", "max: 6")).orElseThrow();
        Decision bounded = scene.decide();
        assertThat(bounded.action()).isEqualTo(Action.SCALE_IN);
        assertThat(bounded.targets()).isEqualTo(Map.of("backup", 2));
    }

    @Test
    void returnedNodesThatTheMinimumNeedsDoNotEndTheMoveBack() {
        Scene scene = new Scene("{min: 4, max: 20, pools: [{market: spot}, {market: on-demand}]}", 2)
                .pool(Pool.of("backup", Role.TASK, Market.ON_DEMAND, 2, 2));
        scene.memory = scene.memory.withResizes(
                scene.memory.resizes().withFallbacks(Map.of("task", new FallbackState(Scene.START, 0, 2))));
        for (int look = 0; look < 8; look++) {
            scene.after(5).settle().load(0, 0).decide();
        }
        assertThat(scene.pools.values()).map(Pool::requested).containsExactly(2, 4, 0);
    }
}
