package io.bellows.policy.read;

import io.bellows.policy.Adjustment;
import io.bellows.policy.Condition;
import io.bellows.policy.Metrics;
import io.bellows.policy.Rule;
import io.bellows.policy.Text;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Warns about rules that pull the wrong way, fight each other, or cannot cover the range that they size.
 *
 * @param byDemand whether demand sizes the cluster too, so that the rules need not do it all
 */
record RuleReview(Findings findings, int min, int max, boolean byDemand) {
    private static final Duration SLOW_GROWTH = Duration.ofHours(4);
    private static final Pattern NAMED_IN = Pattern.compile("(?i)shrink|scale[ _-]?(in|down)(?-i:(?![a-z]))");
    private static final Pattern NAMED_OUT = Pattern.compile("(?i)scale[ _-]?(out|up)(?-i:(?![a-z]))");

    void run(List<Rule> rules) {
        Set<String> names = new HashSet<>();
        for (Rule rule : rules.stream().filter(findings::partIsSound).toList()) {
            if (!names.add(rule.name())) {
                findings.error(
                        findings.sourceOf(rule),
                        "duplicate-rule",
                        "two rules are named " + Text.quote(rule.name()),
                        "Rename one, so that a decision can say which fired");
            }
            direction(rule);
        }
        if (rules.isEmpty() || findings.errorCount() > 0) {
            return;
        }
        List<Rule> growing = rules.stream().filter(this::grows).toList();
        List<Rule> shrinking = rules.stream().filter(this::shrinks).toList();
        growing.forEach(out -> shrinking.stream().filter(in -> !in.equals(out)).forEach(in -> deadBand(out, in)));
        if (min == max) {
            findings.warnOfPart(
                    rules.get(0),
                    "never-fires",
                    "the minimum and maximum are both " + min + ", so no rule can change the size",
                    "Widen the bounds");
        } else if (!byDemand && shrinking.isEmpty()) {
            findings.warnOfPart(
                    rules.get(0),
                    "no-scale-in",
                    "no rule removes nodes, so the cluster stays at its peak size",
                    "Add a scale-in rule");
        } else if (!byDemand && growing.isEmpty()) {
            findings.warnOfPart(
                    rules.get(0),
                    "no-scale-out",
                    "no rule adds nodes, so the cluster never grows back",
                    "Add a scale-out rule");
        }
        if (!byDemand) {
            pace(growing);
        }
    }

    private boolean grows(Rule rule) {
        return rule.adjustment().applyTo(min) > min;
    }

    private boolean shrinks(Rule rule) {
        return rule.adjustment().applyTo(max) < max;
    }

    private void direction(Rule rule) {
        boolean exact = rule.adjustment().kind() == Adjustment.Kind.EXACT;
        boolean adds =
                exact ? rule.adjustment().amount() >= max : rule.adjustment().amount() > 0;
        boolean removes =
                exact ? rule.adjustment().amount() <= min : rule.adjustment().amount() < 0;
        String name = Text.quote(rule.name());
        String when = rule.when().metric().name() + " " + rule.when().test();
        if (!exact && rule.adjustment().amount() == 0) {
            findings.warnOfPart(
                    rule, "never-fires", name + " changes the size by zero", "Give it a step, or remove it");
        } else if (adds && !removes && KnownMetrics.meansIdle(rule.when())) {
            findings.warnOfPart(
                    rule,
                    "inverted-rule",
                    name + " adds nodes on " + when + ", so an idle cluster would grow to its maximum",
                    "Reverse the adjustment or the comparison");
        } else if (removes && !adds && KnownMetrics.meansBusy(rule.when())) {
            findings.warnOfPart(
                    rule,
                    "inverted-rule",
                    name + " removes nodes on " + when + ", which is the sign of a busy cluster",
                    "Reverse the adjustment or the comparison");
        }
        if (adds != removes
                && (adds ? NAMED_IN : NAMED_OUT).matcher(rule.name()).find()) {
            findings.warnOfPart(
                    rule,
                    "misleading-name",
                    name
                            + (adds
                                    ? " is named for scale-in but adds nodes"
                                    : " is named for scale-out but removes nodes"),
                    "Check the sign of the adjustment");
        }
    }

    private void deadBand(Rule out, Rule in) {
        Condition up = out.when();
        Condition down = in.when();
        if (!up.metric().equals(down.metric())
                || up.comparison().wantsHigh() == down.comparison().wantsHigh()
                || !gapMatters(up)) {
            return;
        }
        double gap =
                up.comparison().wantsHigh() ? up.threshold() - down.threshold() : down.threshold() - up.threshold();
        if (gap <= 0) {
            findings.warnOfPart(
                    in,
                    "no-dead-band",
                    Text.quote(out.name()) + " (" + up.test() + ") and " + Text.quote(in.name()) + " (" + down.test()
                            + ") leave no range in which the cluster rests, so it will flap",
                    "Move the thresholds apart");
        } else if (up.metric().name().equals(Metrics.MEMORY_AVAILABLE_PERCENTAGE) && stepsJumpTheBand(out, in)) {
            findings.warnOfPart(
                    out,
                    "step-jumps-band",
                    "each step of " + Text.quote(out.name()) + " and " + Text.quote(in.name())
                            + " takes the free memory past the other's threshold, so a steady load will make the cluster flap",
                    "Use smaller steps, or move the thresholds apart");
        }
    }

    /** Any step is large for a tiny cluster, so this is judged a third of the way up, with two nodes that are fixed. */
    private boolean stepsJumpTheBand(Rule out, Rule in) {
        int size = min + (max - min) / 3;
        int grown = Math.min(max, out.adjustment().applyTo(size));
        int shrunk = Math.max(min, in.adjustment().applyTo(grown));
        double band = (100 - out.when().threshold()) / (100 - in.when().threshold());
        return !out.when().comparison().wantsHigh() && band > 1 && (grown + 2.0) / (Math.max(size, shrunk) + 2) > band;
    }

    /** A flag has only two values, so there is no range to leave between them. */
    private static boolean gapMatters(Condition when) {
        return !when.metric().name().equals(Metrics.IS_IDLE);
    }

    private void pace(List<Rule> growing) {
        growing.stream().min(Comparator.comparing(this::timeToMax)).ifPresent(fastest -> {
            Duration time = timeToMax(fastest);
            if (time.compareTo(SLOW_GROWTH) > 0 && fastest.adjustment().kind() != Adjustment.Kind.EXACT) {
                findings.warnOfPart(
                        fastest,
                        "slow-growth",
                        "growing from " + min + " to " + max + " takes at least "
                                + Text.number(Math.round(time.toMinutes() / 6.0) / 10.0)
                                + " hours, before boot time",
                        "Use a larger step or a percentage, or size by demand");
            }
        });
    }

    private Duration timeToMax(Rule rule) {
        Duration step = Collections.max(List.of(rule.cooldown(), rule.when().span()));
        if (rule.adjustment().kind() == Adjustment.Kind.EXACT) {
            return rule.adjustment().amount() >= max ? step : Duration.ofDays(36_500);
        }
        return step.multipliedBy(IntStream.iterate(min, size -> size < max, rule.adjustment()::applyTo)
                .count());
    }
}
