package io.bellows.assess.billing;

import io.bellows.assess.usage.Prices;
import io.bellows.assess.usage.Usage;
import io.bellows.model.Profile;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One run of a job, or one day of a long-lived cluster, as the cloud recorded it.
 *
 * @param cost in money, or in node-hours where a price is missing
 * @param work the node-hours that YARN had given to containers
 * @param waitedMinutes for how long any container waited
 */
public record Run(
        Instant start,
        String scaledBy,
        boolean byBellows,
        boolean failed,
        double cost,
        double work,
        double minutes,
        double waitedMinutes) {
    /** A day with fewer of its points than this is left out. */
    private static final double LEAST_COVERAGE = 0.8;

    /** Who scaled a cluster. */
    public record Scaler(String name, boolean bellows) {}

    /** Each life that has ended. One that failed before it had metrics counts as a failure with no figures. */
    public static List<Run> ofLives(Usage usage, Prices prices, Function<Usage.Life, Scaler> scaler) {
        return usage.lives().stream()
                .filter(Usage.Life::ended)
                .map(life -> {
                    Scaler by = scaler.apply(life);
                    return life.readings().isEmpty()
                            ? new Run(life.created(), by.name(), by.bellows(), true, 0, 0, 0, 0)
                            : of(new PaidLife(life, Profile.of(usage.cloud()).boot()), usage, prices, by, 1);
                })
                .toList();
    }

    /** The whole days, counted outward from the time at which Bellows took over. */
    public static List<Run> ofDays(Usage usage, Prices prices, Instant split) {
        List<Run> days = new ArrayList<>();
        for (Usage.Life life : usage.lives().stream()
                .filter(life -> !life.readings().isEmpty())
                .toList()) {
            life.readings().periods().stream()
                    .collect(Collectors.groupingBy(
                            period -> Math.floorDiv(
                                    Duration.between(split, period.time()).toSeconds(), 86_400),
                            TreeMap::new,
                            Collectors.toList()))
                    .forEach((day, periods) -> {
                        PaidLife paid =
                                new PaidLife(life, Profile.of(usage.cloud()).boot(), periods);
                        if (paid.hours() >= LEAST_COVERAGE * 24) {
                            days.add(of(paid, usage, prices, around(split, paid.start()), 24 / paid.hours()));
                        }
                    });
        }
        return days;
    }

    public static Scaler around(Instant split, Instant time) {
        return time.isBefore(split) ? new Scaler("Before " + split, false) : new Scaler("Bellows, since then", true);
    }

    private static Run of(PaidLife paid, Usage usage, Prices prices, Scaler by, double scale) {
        double stepHours = paid.step.toSeconds() / 3600.0;
        double cost = Stream.of(paid.coreHours, paid.taskHours)
                .mapToDouble(hours -> prices.cover(usage) ? prices.of(hours).orElseThrow() : PaidLife.sum(hours))
                .sum();
        boolean failed = paid.life
                .shape()
                .filter(shape -> String.valueOf(shape.cluster().detail()).contains("WITH_ERRORS"))
                .isPresent();
        double waited = 60
                * stepHours
                * paid.periods.stream().filter(period -> period.waiting() > 0).count();
        return new Run(
                paid.start(),
                by.name(),
                by.bellows(),
                failed,
                scale * cost,
                scale * paid.workHours(),
                (double) paid.minutes(),
                scale * waited);
    }
}
