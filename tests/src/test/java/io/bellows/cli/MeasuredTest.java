package io.bellows.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.bellows.assess.billing.Measurement;
import io.bellows.assess.billing.Run;
import io.bellows.assess.usage.LoadHistory;
import io.bellows.assess.usage.Prices;
import io.bellows.assess.usage.Usage;
import io.bellows.engine.Cloud;
import io.bellows.policy.Metrics;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The measured comparison, on generated histories whose truth is known. */
class MeasuredTest {
    private static final Instant SPLIT = Instant.parse("2026-03-15T00:00:00Z");
    private static final int HISTORIES = 400;

    /** Two weeks on each side. The work varies by a fifth from day to day, and the cost of equal work by a twentieth. */
    private static Measurement measure(long seed, double costAfter, double workAfter) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        LoadHistory readings = new LoadHistory();
        for (int day = -14; day < 14; day++) {
            double inUse = 20 * Math.exp(0.2 * random.nextGaussian()) * (day < 0 ? 1 : workAfter);
            double nodes = (2 + 2 * inUse) * Math.exp(0.05 * random.nextGaussian()) * (day < 0 ? 1 : costAfter);
            for (int hour = 0; hour < 24; hour++) {
                Instant time = SPLIT.plus(Duration.ofHours(24L * day + hour));
                Map.of(
                                Metrics.MEMORY_ALLOCATED,
                                inUse * 24_576,
                                Metrics.MEMORY_TOTAL,
                                nodes * 24_576,
                                Metrics.ACTIVE_NODES,
                                nodes)
                        .forEach((name, value) -> readings.put(name, time, value));
            }
        }
        Usage usage = new Usage(
                "etl",
                Cloud.EMR,
                List.of(new Usage.Life("j-1", false, readings, Optional.empty(), List.of())),
                List.of());
        return new Measurement(
                "etl", Run.ofDays(usage, new Prices("USD", Map.of(), List.of()), SPLIT), Optional.empty(), true);
    }

    private static double share(double costAfter, double workAfter, Predicate<Measurement> test) {
        return (double) LongStream.range(0, HISTORIES)
                        .mapToObj(seed -> measure(seed, costAfter, workAfter))
                        .filter(test)
                        .count()
                / HISTORIES;
    }

    @Test
    void aRealChangeOfAFifthIsFoundWithinSixPoints() {
        assertThat(share(
                        0.8,
                        1,
                        one -> one.verdict() == Measurement.Verdict.CHEAPER
                                && Math.abs(one.costChange().orElseThrow().estimate() + 0.2) <= 0.06))
                .isGreaterThan(0.99);
        assertThat(measure(1, 1.2, 1).summary())
                .matches("Measured, not simulated. Under Bellows a day cost \\d+% more \\(\\d+% to \\d+%\\).*");
    }

    @ParameterizedTest
    @ValueSource(doubles = {1, 2})
    void aChangeIsClaimedWhereThereIsNoneAboutOneTimeInTwentyHoweverTheWorkGrows(double workAfter) {
        assertThat(share(1, workAfter, one -> one.verdict() != Measurement.Verdict.CANNOT_TELL))
                .isBetween(0.02, 0.08);
    }

    @Test
    void tooFewRunsOrWorkThatCannotBeComparedGiveNoFigure() {
        BiFunction<Integer, Double, Measurement> of = (each, workAfter) -> new Measurement(
                "etl",
                IntStream.range(0, 2 * each)
                        .mapToObj(index -> new Run(
                                SPLIT,
                                "",
                                index < each,
                                false,
                                index < each ? 80 : 100,
                                index < each ? workAfter : 1,
                                60,
                                0))
                        .toList(),
                Optional.empty(),
                false);
        assertThat(of.apply(3, 1.0).costChange().orElseThrow().estimate()).isCloseTo(-0.2, within(1e-9));
        assertThat(List.of(of.apply(2, 1.0), of.apply(9, 2.0)))
                .allMatch(one -> one.summary().contains("cannot tell yet")
                        && one.costChange().isEmpty());
    }
}
