package io.bellows.cli.clusters;

import io.bellows.core.Mode;
import io.bellows.core.state.History;
import io.bellows.engine.Decision;
import io.bellows.engine.Reason;
import io.bellows.policy.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;

/** The size that Bellows wanted against the size that the cluster had, over the time in which it only watched. */
record Shadow(long seconds, double meanHad, double meanWanted, double shareWantingMore, double shareWantingFewer) {
    static Optional<Shadow> of(History history, Instant now) {
        Map<Decision.Sizes, Long> seconds = new HashMap<>();
        for (int index = 0; index < history.entries().size(); index++) {
            History.Entry entry = history.entries().get(index);
            Decision decision = entry.decision();
            if (decision.sizes() != null
                    && (entry.mode() == Mode.SHADOW || decision.reason() == Reason.NATIVE_AUTOSCALER)) {
                seconds.merge(
                        decision.sizes(), Math.max(1, history.stood(index, now).toSeconds()), Long::sum);
            }
        }
        long total = seconds.values().stream().mapToLong(Long::longValue).sum();
        ToDoubleFunction<ToIntFunction<Decision.Sizes>> mean = figure -> seconds.entrySet().stream()
                .mapToDouble(span -> (double) figure.applyAsInt(span.getKey()) * span.getValue() / total)
                .sum();
        return total == 0
                ? Optional.empty()
                : Optional.of(new Shadow(
                        total,
                        mean.applyAsDouble(Decision.Sizes::requested),
                        mean.applyAsDouble(Decision.Sizes::wanted),
                        mean.applyAsDouble(sizes -> sizes.wanted() > sizes.requested() ? 1 : 0),
                        mean.applyAsDouble(sizes -> sizes.wanted() < sizes.requested() ? 1 : 0)));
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
