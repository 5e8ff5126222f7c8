package io.bellows.core.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.bellows.core.Mode;
import io.bellows.engine.Decision;
import io.bellows.engine.Reason;
import io.bellows.engine.Trouble;

/**
 * The time in which passes really came.
 *
 * @param shadowSeconds the part of it in which something else scaled the cluster. The other figures are sums over that part
 * @param had the size that the cluster had, times the seconds for which it had it
 * @param wanted the size that Bellows would have chosen, likewise
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record Watched(
        long seconds,
        long blindSeconds,
        long shadowSeconds,
        long had,
        long wanted,
        long secondsWantingMore,
        long secondsWantingFewer) {
    public static final Watched NEVER = new Watched(0, 0, 0, 0, 0, 0, 0);

    /** The time for which one decision stood. */
    static Watched of(History.Entry entry, long seconds) {
        Decision decision = entry.decision();
        Decision.Sizes sizes = decision.sizes();
        long blind = decision.conditions().contains(Trouble.BLIND.code()) ? seconds : 0;
        if (sizes == null) {
            return NEVER;
        }
        if (entry.mode() == Mode.LIVE && decision.reason() != Reason.NATIVE_AUTOSCALER) {
            return new Watched(seconds, blind, 0, 0, 0, 0, 0);
        }
        long more = sizes.wanted() > sizes.requested() ? seconds : 0;
        long fewer = sizes.wanted() < sizes.requested() ? seconds : 0;
        return new Watched(seconds, blind, seconds, seconds * sizes.requested(), seconds * sizes.wanted(), more, fewer);
    }

    public Watched plus(Watched other) {
        return new Watched(
                seconds + other.seconds,
                blindSeconds + other.blindSeconds,
                shadowSeconds + other.shadowSeconds,
                had + other.had,
                wanted + other.wanted,
                secondsWantingMore + other.secondsWantingMore,
                secondsWantingFewer + other.secondsWantingFewer);
    }
}
