package io.bellows.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.engine.pools.Forecast;
import io.bellows.policy.read.PolicyReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A job of 30 nodes that runs for 20 minutes, seen every five minutes. The first day is a Monday. */
class ForecastTest {
    private static final int AT = 120;

    private Scene scene = new Scene("{max: 100, demand: balanced, forecast: true, shuffle: remote}", 0);
    private final List<Decision> decisions = new ArrayList<>();
    private int stream;

    /** Runs a day in which the work fills this many nodes at each minute, and returns the floor of each minute. */
    private List<Integer> floorsOfADay(IntUnaryOperator work) {
        List<Integer> floors = new ArrayList<>();
        for (int minute = 0; minute < 1440; minute += 5) {
            scene.metrics.clear();
            Decision decision =
                    scene.settle().load(stream + work.applyAsInt(minute), 0).decide();
            decisions.add(decision);
            floors.addAll(Collections.nCopies(5, decision.sizes().min()));
            scene.after(5);
        }
        return floors;
    }

    /** Runs a day with the job at these minutes, and returns the minutes at which a floor began. */
    private List<Integer> day(int... starts) {
        List<Integer> floors = floorsOfADay(minute ->
                IntStream.of(starts).anyMatch(start -> minute >= start && minute < start + 20) ? 32 : 0);
        return IntStream.range(1, floors.size())
                .filter(minute -> floors.get(minute) > 0 && floors.get(minute - 1) == 0)
                .boxed()
                .toList();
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
                .contains("expects work for 30 nodes", "on 2 of the last 2 days", "0 → 30");
        assertThat(new Forecast(scene.memory).nextRise(scene.now).orElseThrow().by())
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

        assertThat(day()).containsExactly(AT - 5, AT + 95);
    }

    @ParameterizedTest
    @CsvSource({
        "'speed, shuffle: remote', 95",
        "'balanced, shuffle: remote', 71",
        "'cost, shuffle: remote', 35",
        "balanced, 35"
    })
    void aShortBurstGetsFewerNodesThanItWouldFillAndFewerStillWhereTheyAreDearer(String policy, int nodes) {
        scene = new Scene("{max: 200, forecast: true, demand: " + policy + "}", 0);
        for (int day = 0; day < 2; day++) {
            floorsOfADay(minute -> minute == AT ? 102 : 0);
        }
        assertThat(floorsOfADay(minute -> 0).get(AT - 5)).isEqualTo(nodes);
    }

    @Test
    void theFloorRisesOneBootBeforeALaterWideStageAndEndsWithTheWork() {
        IntUnaryOperator pipeline = minute -> minute < AT || minute >= AT + 60 ? 0 : minute < AT + 30 ? 12 : 42;
        for (int day = 0; day < 3; day++) {
            floorsOfADay(pipeline);
        }
        List<Integer> floors = floorsOfADay(minute -> minute < AT + 40 ? pipeline.applyAsInt(minute) : 0);

        assertThat(Stream.of(-10, -5, 15, 25, 35, 45).map(minute -> floors.get(AT + minute)))
                .containsExactly(0, 10, 10, 40, 40, 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theOnlyJobOfTheDayHasItsFloorToItsEndAlsoAfterASkippedRun(boolean skipped) {
        IntUnaryOperator pipeline = minute -> minute < AT || minute >= AT + 120 ? 0 : minute < AT + 90 ? 12 : 42;
        for (int day = 0; day < 3; day++) {
            floorsOfADay(pipeline);
        }
        floorsOfADay(skipped ? minute -> 0 : pipeline);
        List<Integer> floors = floorsOfADay(pipeline);

        assertThat(Stream.of(30, 75, 85, 100, 130).map(minute -> floors.get(AT + minute)))
                .containsExactly(10, 10, 40, 40, 0);
    }

    @Test
    void workThatKeepsNoTimeGetsNoFloorThoughItRunsInTheSameHoursEachDay() {
        for (int late : List.of(0, 40, 20, 60, 80)) {
            assertThat(floorsOfADay(minute -> minute >= AT + late && minute < AT + 300 ? 32 : 0))
                    .containsOnly(0);
        }
    }

    @Test
    void oneSkippedRunCostsTheNextOnesNothing() {
        days(4, AT, AT + 100, AT + 200);
        assertThat(day(AT + 100, AT + 200)).containsExactly(AT - 5, AT + 95, AT + 195);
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
    void whenTheClocksChangeOnlyTheFirstTwoJobsAreWaitedFor() {
        days(7, AT, AT + 100, AT + 200);
        assertThat(day(AT + 60, AT + 160, AT + 260)).containsExactly(AT - 5, AT + 95);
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
