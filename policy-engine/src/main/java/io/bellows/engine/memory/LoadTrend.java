package io.bellows.engine.memory;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import io.bellows.engine.readings.Checks;
import io.bellows.engine.readings.Load;
import io.bellows.engine.readings.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What sizing by demand remembers of the load.
 *
 * @param recent what was running at each sample of the last half hour, oldest first
 * @param lastDemand the nodes' worth of work that was running or waiting at {@code comparedAt}
 * @param busy node-minutes of work done, fading with age
 * @param cleared nodes' worth of tasks that were seen to end, fading alike
 */
public record LoadTrend(
        List<Use> recent,
        @Nullable Instant backlogSince,
        double lastDemand,
        double busy,
        double cleared,
        @Nullable Instant comparedAt) {
    public static final LoadTrend NONE = new LoadTrend(List.of(), null, 0, 0, 0, null);

    /** A look that comes sooner than this after the last is a repeat of it, and teaches nothing. */
    private static final Duration SHORTEST_GAP = Duration.ofSeconds(45);

    private static final double FADE_MINUTES = 120;
    private static final int BLOCK_MINUTES = 5;
    private static final int BLOCKS_A_WINDOW = 2;
    private static final int WINDOWS = 3;

    /** Stored as three whole numbers, since the state holds thirty of these and is written every minute. */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    @JsonPropertyOrder({"epochSecond", "memoryMb", "vcores"})
    record Use(long epochSecond, long memoryMb, long vcores) {
        Instant at() {
            return Instant.ofEpochSecond(epochSecond);
        }
    }

    public LoadTrend {
        recent = Checks.list(recent);
    }

    public Instant newest() {
        return recent.isEmpty() ? Instant.EPOCH : recent.get(recent.size() - 1).at();
    }

    /** While nothing waits, one more sample of the same load tells nothing new. */
    Object gist() {
        return backlogSince != null || recent.isEmpty()
                ? this
                : recent.get(recent.size() - 1).memoryMb();
    }

    public boolean isNews(Load load) {
        return !load.time().isBefore(newest().plus(SHORTEST_GAP));
    }

    public LoadTrend after(Load load, Resources node) {
        Instant now = load.time();
        double gapMinutes = minutes(newest(), now);
        double fade = Math.exp(-gapMinutes / FADE_MINUTES);
        double running = load.running().in(node);
        double demand = running + load.waiting().in(node);
        List<Use> uses = new ArrayList<>(recent);
        uses.removeIf(use -> block(use, now) >= BLOCKS_A_WINDOW * WINDOWS);
        uses.add(new Use(
                now.plusNanos(999_999_999).getEpochSecond(),
                Math.round(load.running().memoryMb()),
                Math.round(load.running().vcores())));
        // After a gap in the data, no one can say that the backlog stood all along.
        Instant since = backlogSince == null || gapMinutes > 3 * BLOCK_MINUTES ? now : backlogSince;
        // The more often the demand is compared, the more of its jitter would pass for tasks that ended.
        // So it is compared every five minutes, however often it is seen.
        boolean compares = comparedAt == null || minutes(comparedAt, now) > BLOCK_MINUTES - 0.5;
        return new LoadTrend(
                uses,
                load.backlogged() ? since : null,
                compares ? demand : lastDemand,
                busy * fade + running * Math.min(gapMinutes, BLOCK_MINUTES),
                cleared * fade + (compares ? Math.max(0, lastDemand - demand) : 0),
                compares ? now : comparedAt);
    }

    public double backlogMinutes() {
        return backlogSince == null ? 0 : minutes(backlogSince, newest());
    }

    /**
     * Little's law: the time that a task takes is the work in progress over the rate at which it ends. Arrivals hide
     * some endings, so this errs long.
     */
    public double taskMinutes() {
        return (busy + 1) / (cleared + 1);
    }

    /**
     * The level that the five-minute mean has reached in each of the last three ten-minute windows. One burst does not
     * raise it; load that keeps coming back does.
     */
    public Resources recurring(Resources node) {
        Instant newest = newest();
        Map<Long, List<Use>> blocks = recent.stream().collect(Collectors.groupingBy(use -> block(use, newest)));
        Map<Long, Resources> peaks = new TreeMap<>();
        blocks.forEach((block, uses) -> peaks.merge(block / BLOCKS_A_WINDOW, mean(uses), Resources::max));
        // The oldest window says nothing until both of its halves have been seen.
        peaks.keySet().removeIf(window -> window > 0 && !blocks.containsKey(window * BLOCKS_A_WINDOW + 1));
        return peaks.values().stream()
                .filter(unused ->
                        peaks.size() > 1 || recent.get(recent.size() - 1).memoryMb() > 0)
                .min(Comparator.comparingDouble(peak -> peak.in(node)))
                .orElse(Resources.NONE);
    }

    private static Resources mean(List<Use> uses) {
        Resources sum = Resources.NONE;
        for (Use use : uses) {
            sum = sum.plus(new Resources((double) use.memoryMb(), (double) use.vcores()));
        }
        return sum.times(1.0 / uses.size());
    }

    private static long block(Use use, Instant end) {
        return (long) ((minutes(use.at(), end) + 0.5) / BLOCK_MINUTES);
    }

    private static double minutes(Instant from, Instant to) {
        return (to.toEpochMilli() - from.toEpochMilli()) / 60_000.0;
    }
}
