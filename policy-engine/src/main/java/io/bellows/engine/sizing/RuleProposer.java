package io.bellows.engine.sizing;

import io.bellows.engine.Reason;
import io.bellows.engine.Resizes;
import io.bellows.engine.metrics.Series;
import io.bellows.engine.pools.Obstacle;
import io.bellows.engine.pools.Orders;
import io.bellows.policy.Adjustment;
import io.bellows.policy.Condition;
import io.bellows.policy.Rule;
import io.bellows.policy.Text;
import java.time.Instant;
import java.util.Optional;

/** One threshold rule. It fires once for each datapoint, and not while a cooldown runs. */
record RuleProposer(Rule rule, Orders orders) {
    /** Nothing unless the rule's condition holds. */
    Optional<Proposal> propose(int size) {
        return orders.situation()
                .series(rule.when().metric())
                .window(rule.when())
                .filter(window -> window.breaches(rule.when()))
                .map(window -> breached(size, window));
    }

    private Proposal breached(int size, Series.Window window) {
        Condition when = rule.when();
        String breach = Text.oneLine(rule.name()) + ": " + when.metric().key() + " was "
                + Text.number(window.values().get(0)) + ", " + when.test() + ", for " + Text.duration(when.span());
        int wanted = rule.adjustment().applyTo(size);
        boolean exact = rule.adjustment().kind() == Adjustment.Kind.EXACT;
        if (wanted == size) {
            // An exact-size rule that is already met keeps smaller proposals from undoing it.
            Reason reason = size == 0 && !exact ? Reason.AT_MINIMUM : Reason.STEADY;
            return Proposal.waiting(size, reason, breach + ", and the size is already " + size, exact, null);
        }
        boolean grows = wanted > size;
        return delay(when, window, grows)
                .map(delay -> Proposal.waiting(
                        size, delay.reason(), breach + ", but " + delay.detail(), grows, delay.until()))
                .orElseGet(() -> new Proposal(
                        wanted, Reason.RULE_FIRED, breach, true, null, rule.cooldown(), window.newest(), !exact, null));
    }

    private Optional<Obstacle> delay(Condition when, Series.Window window, boolean grows) {
        Resizes resizes = orders.resizes();
        if (orders.booting() || (!grows && orders.draining())) {
            return Optional.of(Obstacle.of(Reason.RESIZE_IN_PROGRESS, orders.progress()));
        }
        Optional<Instant> cooldownEnd =
                orders.situation().pending(grows ? resizes.growthCooldownEnd() : resizes.shrinkCooldownEnd());
        if (cooldownEnd.isPresent()) {
            return Optional.of(new Obstacle(Reason.COOLDOWN, "the last resize is cooling down", cooldownEnd.get()));
        }
        Instant resized = grows ? resizes.grownAt() : resizes.settledAt();
        if ((resized != null && window.oldest().isBefore(resized))
                || (resizes.firedOn() != null && !window.newest().isAfter(resizes.firedOn()))) {
            return Optional.of(
                    Obstacle.of(Reason.AWAITING_DATAPOINT, "that was measured before the last resize ended"));
        }
        if (!grows && contradicted(orders.situation().series(when.metric()), when)) {
            return Optional.of(Obstacle.of(Reason.AWAITING_DATAPOINT, "no dated point bears that out yet"));
        }
        return Optional.empty();
    }

    /** An undated figure is shown to be fresh only by a dated one that agrees with it. */
    private static boolean contradicted(Series series, Condition when) {
        return !series.current().orElseThrow().dated()
                && series.newestDated()
                        .filter(dated -> !when.comparison().holds(dated.value(), when.threshold()))
                        .isPresent();
    }
}
