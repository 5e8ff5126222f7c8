package io.bellows.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bellows.engine.Reason;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FaultsTest {
    /** To repeat one failure: {@code -Dbellows.seed=N}. */
    @Test
    void theInvariantsHoldThroughFiveHundredStormsAndEveryClusterConverges() {
        Long only = Long.getLong("bellows.seed");
        List<World.Tally> runs = (only == null ? LongStream.range(0, 500) : LongStream.of(only))
                .parallel()
                .mapToObj(World::run)
                .toList();
        if (only == null) {
            assertThat(runs.stream().mapToLong(World.Tally::resizes).sum()).isGreaterThan(500);
            assertThat(runs.stream().mapToLong(World.Tally::crashes).sum()).isGreaterThan(500);
            assertThat(runs.stream().mapToLong(World.Tally::reroutes).sum()).isGreaterThan(50);
            assertThat(runs.stream().filter(run -> run.reasons().contains(Reason.FORECAST)))
                    .hasSizeGreaterThan(10);
            assertThat(Kind.values())
                    .allMatch(kind -> runs.stream()
                                    .filter(run -> run.kinds().contains(kind))
                                    .count()
                            >= 50);
        }
    }

    @Test
    void aSeedGivesTheSameHistoryEveryTime() {
        LongStream.range(0, 20).forEach(seed -> assertThat(World.run(seed)).isEqualTo(World.run(seed)));
    }

    @ParameterizedTest
    @CsvSource({
        "UNCONDITIONAL_WRITE,state was lost",
        "DROPPED_TIMEOUT,without its timeout",
        "OLD_METRICS_DATED_NOW,stale data shrank",
        "COOLDOWN_NOT_STORED,cooldown was broken",
        "NODE_NAMES_MIXED_UP,node in use was named",
        "KEEPS_NOT_STORED,a node that a job needs",
        "EMPTY_LIST_BELIEVED,a node that a job needs",
        "NOTHING_READ_AS_IDLE,doubtful reply shrank",
        "DRAIN_NOT_TAKEN_BACK,left drained",
        "SILENCE_READ_AS_STOPPED,Trino still runs",
        "MESSAGE_NOT_SENT,blindness was not announced",
        "MESSAGE_NOT_REMEMBERED,the end of"
    })
    void catchesAPlantedBugAndNamesTheSeed(Bug bug, String complaint) {
        assertThatThrownBy(() -> LongStream.range(0, 1000).forEach(seed -> World.run(seed, bug)))
                .hasMessageStartingWith("seed ")
                .hasMessageContaining(complaint);
    }
}
