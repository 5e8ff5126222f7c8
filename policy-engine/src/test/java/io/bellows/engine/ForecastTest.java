package io.bellows.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.engine.pools.Forecast;
import io.bellows.policy.read.PolicyReader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job of 30 nodes that runs for 20 minutes, seen every five minutes. The first day is a Monday. */
class ForecastTest {
    private static final int AT = 120;

    private Scene scene = new Scene("{max: 100, demand: balanced, forecast: true, shuffle: remote}", 0);
    private final List<Decision> decisions = new ArrayList<>();
    private int stream;

    /** Runs a day with the job at these minutes, and returns the minutes at which a floor began. */
    private List<Integer> day(int... starts) {
        List<Integer> floors = new ArrayList<>();
        int floor = 0;
        for (int minute = 0; minute < 1440; minute += 5) {
            int now = minute;
            boolean runs = IntStream.of(starts).anyMatch(start -> now >= start && now < start + 20);
            scene.metrics.clear();
            Decision decision = scene.settle().load(stream + (runs ? 32 : 0), 0).decide();
            decisions.add(decision);
            if (floor == 0 && decision.sizes().min() > 0) {
                floors.add(minute);
            }
            floor = decision.sizes().min();
            scene.after(5);
        }
        return floors;
    }

    private void days(int count, int... starts) {
        IntStream.range(0, count).forEach(unused -> day(starts));
    }

    @Test
    void aJobThatHasComeTwiceFindsItsNodesOnOrderAndIsToldWhy() {
        assertThat(List.of(day(AT), day(AT), day(AT))).containsExactly(List.of(), List.of(), List.of(AT - 5));
        assertThat(decisions)
                .filteredOn(decision -> decision.reason() == Reason.FORECAST)
                .singleElement()
                .extracting(Decision::explanation)
                .asString()
                .contains("expects work for 30 nodes", "on 2 of the last 2 days", "0 → 27");
        assertThat(Forecast.of(scene.memory).nextRise(scene.now).orElseThrow().by())
                .isEqualTo(scene.now.plusSeconds(60 * AT));
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 5, 8, 20})
    void aJobThatStopsComingCostsThreeDaysAtMostAndTheFloorDoesNotFeedItself(int daysOfWork) {
        days(daysOfWork, AT);
        assertThat(IntStream.range(0, 16).filter(unused -> !day().isEmpty()).count())
                .isBetween(1L, 3L);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4})
    void itStandsBackAtWeekendsOnceItHasSeenOne(int nodesOfAStream) {
        stream = nodesOfAStream;
        days(5, AT);
        days(2);
        days(4, AT);
        assertThat(List.of(day(AT), day(), day(), day(AT)))
                .containsExactly(List.of(AT - 5), List.of(), List.of(), List.of(AT - 5));
    }

    @Test
    void aRunThatWasSkippedDoesNotEndTheForecastOfAJobThatRestsAtWeekends() {
        days(3, AT);
        day();
        day(AT);
        days(2);

        assertThat(day(AT)).containsExactly(AT - 5);
    }

    @Test
    void aStreamThatRunsThroughAHolidayIsNotTheWorkThatWasExpected() {
        stream = 4;
        days(7, AT, AT + 100, AT + 200, AT + 300);

        assertThat(day()).containsExactly(AT - 5);
    }

    @Test
    void aNeedThatIsOverInAMomentIsWorthOneNode() {
        for (int minute = 0; minute < 3 * 1440; minute++) {
            scene.metrics.clear();
            decisions.add(scene.settle().load(minute % 1440 == AT ? 32 : 0, 0).decide());
            scene.after(1);
        }

        assertThat(decisions.stream()
                        .mapToInt(decision -> decision.sizes().min())
                        .max())
                .hasValue(1);
    }

    @Test
    void aWeeklyJobIsExpectedInItsThirdWeek() {
        for (int week = 0; week < 2; week++) {
            day(AT);
            days(6);
        }
        assertThat(List.of(day(AT), day())).containsExactly(List.of(AT - 5), List.of());
    }

    @Test
    void onAHolidayOrWhenTheClocksChangeOnlyTheFirstJobIsWaitedFor() {
        days(7, AT, AT + 100, AT + 200);
        assertThat(day(AT + 60, AT + 160, AT + 260)).containsExactly(AT - 5);
        days(7, AT + 60, AT + 160, AT + 260);
        assertThat(day(AT + 60, AT + 160, AT + 260)).containsExactly(AT + 55, AT + 155, AT + 255);
    }

    @Test
    void theFloorStaysInsideTheMaximumAndPassesToTheNextRunOfTheJob() {
        days(3, AT);
        Scene next = new Scene("{max: 12, demand: balanced, forecast: true}", 0);
        next.now = scene.now.plusSeconds(60 * (AT - 4));
        next.memory = next.memory.inheriting(scene.memory, false);
        assertThat(next.decide().targets()).containsEntry("task", 12);
    }

    @Test
    void nothingIsLearntUnlessThePolicyAsks() {
        scene = new Scene("{max: 100, demand: balanced, shuffle: remote}", 0);
        days(3, AT);
        assertThat(day(AT)).isEmpty();
        assertThat(scene.memory.experience().pastNeeds()).isNull();
        assertThat(PolicyReader.read("p", "{max: 9, forecast: true}").errors()).contains("demand");
    }
}
