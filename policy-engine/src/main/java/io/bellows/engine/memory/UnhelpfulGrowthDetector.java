package io.bellows.engine.memory;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.readings.Checks;
import io.bellows.engine.readings.Load;
import io.bellows.engine.readings.Resources;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Watches whether new nodes take up waiting work. If they stand empty while containers still wait, something other than
 * capacity holds the work back, such as a queue's limit.
 *
 * @param before the load when the cluster was last smaller, or last made progress
 * @param emptySince when added nodes were first seen to make no difference
 * @param provenAt when that had lasted long enough to believe
 */
public record UnhelpfulGrowthDetector(
        Mark before, @Nullable Instant emptySince, @Nullable Instant provenAt) {
    private static final Duration PROOF = Duration.ofMinutes(4);
    private static final Duration RETRY = Duration.ofHours(1);

    record Mark(double runningMb, double containers, double totalMb) {}

    public UnhelpfulGrowthDetector {
        Checks.present(before, "before");
    }

    public static @Nullable UnhelpfulGrowthDetector next(
            @Nullable UnhelpfulGrowthDetector stall, Load load, Resources node) {
        if (!load.backlogged() || load.totalMb().isEmpty()) {
            return null;
        }
        Mark now = new Mark(
                load.running().memoryMb(), load.containers(), load.totalMb().getAsDouble());
        UnhelpfulGrowthDetector afresh = new UnhelpfulGrowthDetector(now, null, null);
        boolean roomToSpare = now.totalMb() - now.runningMb() >= node.memoryMb();
        // Giving the empty nodes back leaves no room, and does not undo what they showed.
        if (stall == null
                || (!roomToSpare && stall.provenAt == null)
                || now.containers() > stall.before.containers()
                || now.runningMb() > stall.before.runningMb()) {
            return afresh;
        }
        if (stall.provenAt != null) {
            return load.time().isAfter(stall.provenAt.plus(RETRY)) ? afresh : stall;
        }
        if (now.totalMb() < stall.before.totalMb() + node.memoryMb()) {
            return afresh;
        }
        Instant since = requireNonNullElse(stall.emptySince, load.time());
        return new UnhelpfulGrowthDetector(
                stall.before, since, load.time().isBefore(since.plus(PROOF)) ? null : load.time());
    }
}
