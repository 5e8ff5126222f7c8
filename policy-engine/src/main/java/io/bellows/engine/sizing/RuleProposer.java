package io.bellows.engine.sizing;

import io.bellows.engine.Reason;
import io.bellows.engine.metrics.Series;
import io.bellows.engine.planning.DecisionContext;
import io.bellows.policy.Adjustment;
import io.bellows.policy.Condition;
import io.bellows.policy.Rule;
import io.bellows.policy.Text;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One threshold rule. It fires once for each datapoint, and not while a cooldown runs. */
record RuleProposer(Rule rule) implements SizeProposer {
    /** Why a rule whose condition holds may not act yet. */
    private record Delay(
            Reason reason, String detail, @Nullable Instant until) {}

    /** Nothing unless the rule's condition holds. */
    @Override
    public Optional<Proposal> propose(DecisionContext context, int size) {
        return context.series(rule.when().metric())
                .window(rule.when())
                .filter(window -> window.breaches(rule.when()))
                .map(window -> breached(context, size, window));
    }

    private Proposal breached(DecisionContext context, int size, Series.Window window) {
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
        return delay(context, when, window, grows)
                .map(delay -> Proposal.waiting(
                        size, delay.reason(), breach + ", but " + delay.detail(), grows, delay.until()))
                .orElseGet(() -> new Proposal(
                        wanted, Reason.RULE_FIRED, breach, true, null, rule.cooldown(), window.newest(), !exact));
    }

    private static Optional<Delay> delay(DecisionContext context, Condition when, Series.Window window, boolean grows) {
        if (context.booting() || (!grows && context.draining())) {
            return Optional.of(new Delay(Reason.RESIZE_IN_PROGRESS, context.progress(), null));
        }
        Optional<Instant> cooldownEnd =
                context.pending(grows ? context.memory.growthCooldownEnd : context.memory.shrinkCooldownEnd);
        if (cooldownEnd.isPresent()) {
            return Optional.of(new Delay(Reason.COOLDOWN, "the last resize is cooling down", cooldownEnd.get()));
        }
        Instant resized = grows ? context.memory.grownAt : context.memory.settledAt;
        if ((resized != null && window.oldest().isBefore(resized))
                || (context.memory.firedOn != null && !window.newest().isAfter(context.memory.firedOn))) {
            return Optional.of(
                    new Delay(Reason.AWAITING_DATAPOINT, "that was measured before the last resize ended", null));
        }
        if (!grows && contradicted(context.series(when.metric()), when)) {
            return Optional.of(new Delay(Reason.AWAITING_DATAPOINT, "no dated point bears that out yet", null));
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
