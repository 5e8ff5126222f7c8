package io.bellows.cli.clusters;

import io.bellows.core.state.Watched;
import io.bellows.policy.Text;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;

/** The size that Bellows wanted against the size that the cluster had, over the time in which it only watched any run of its job. */
record Shadow(long seconds, double meanHad, double meanWanted, double shareWantingMore, double shareWantingFewer) {
    static Optional<Shadow> of(Watched time) {
        double seconds = (double) time.shadowSeconds();
        return seconds == 0
                ? Optional.empty()
                : Optional.of(new Shadow(
                        time.shadowSeconds(),
                        time.had() / seconds,
                        time.wanted() / seconds,
                        time.secondsWantingMore() / seconds,
                        time.secondsWantingFewer() / seconds));
    }

    String told() {
        return String.format(
                Locale.ROOT,
                "Watching for %s: the cluster had %.1f on average and Bellows wanted %.1f;"
                        + " more for %.0f%% of the time, fewer for %.0f%%.\n"
                        + "That is no estimate of savings, since the cluster did not follow Bellows."
                        + " 'bellows assess' gives one.",
                Text.duration(Duration.ofSeconds(seconds)),
                meanHad,
                meanWanted,
                100 * shareWantingMore,
                100 * shareWantingFewer);
    }
}
