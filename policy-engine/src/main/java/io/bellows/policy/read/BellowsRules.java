package io.bellows.policy.read;

import io.bellows.policy.Adjustment;
import io.bellows.policy.Comparison;
import io.bellows.policy.Condition;
import io.bellows.policy.Metric;
import io.bellows.policy.Rule;
import io.bellows.policy.Statistic;
import io.bellows.policy.Text;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The rules and conditions of Bellows' own format. */
record BellowsRules(Findings findings, Values values) {
    static final Duration USUAL_PERIOD = Duration.ofMinutes(5);
    static final String RULE_KEYS = ": name description add remove size cooldown";
    static final String CONDITION_KEYS =
            ": metric namespace dimensions.* statistic below atMost above atLeast for period missing";

    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Duration DAY = Duration.ofDays(1);

    List<Rule> rules(Node owner) {
        return owner.get("rules").items().stream().map(this::rule).toList();
    }

    private Rule rule(Node node) {
        String name = values.text(node.get("name")).orElse("rule-" + (Integer.parseInt(node.key()) + 1));
        Condition when = condition(values.required(node.get("when")));
        Adjustment adjustment = adjustment(node);
        Duration cooldown =
                values.duration(node.get("cooldown"), Duration.ZERO, DAY).orElse(USUAL_PERIOD);
        return findings.from(node, new Rule(name, when, adjustment, cooldown));
    }

    private Adjustment adjustment(Node rule) {
        Node node = exactlyOne(rule, List.of("add", "remove", "size"));
        if (node.key().equals("size")) {
            return new Adjustment(Adjustment.Kind.EXACT, values.size(node).orElse(0), 0);
        }
        int hundredths = values.parse(
                        node,
                        "a count such as 2, or a percentage such as 20%",
                        text -> Optional.of(text)
                                .filter(value -> value.matches("\\+?(\\d{1,6} ?%?|[1-9]\\d{0,5}\\.\\d\\d? ?%)"))
                                .map(value -> (int) Math.round(100 * Double.parseDouble(value.replace("%", "")))))
                .orElse(100);
        return new Adjustment(
                node.text().contains("%") ? Adjustment.Kind.PERCENT : Adjustment.Kind.COUNT,
                (node.key().equals("add") ? 1 : -1) * (hundredths / 100),
                hundredths % 100);
    }

    Condition condition(Node node) {
        Metric metric = metric(node);
        Node threshold = exactlyOne(
                node, Arrays.stream(Comparison.values()).map(Comparison::key).toList());
        Comparison comparison = Arrays.stream(Comparison.values())
                .filter(option -> option.key().equals(threshold.key()))
                .findFirst()
                .orElseThrow();
        Optional<Duration> given = values.duration(node.get("period"), Duration.ofSeconds(1), DAY);
        long span = values.duration(node.get("for"), Duration.ofSeconds(1), DAY)
                .or(() -> given)
                .orElse(USUAL_PERIOD)
                .toSeconds();
        long period = given.map(Duration::toSeconds).orElse(impliedPeriod(span));
        if (span % period != 0) {
            findings.error(
                    node.get("for"),
                    "bad-value",
                    "'for' is not a whole number of periods of " + Text.duration(Duration.ofSeconds(period)),
                    "Round it, or set 'period'");
        }
        double value = values.threshold(threshold, metric).orElse(0.0);
        int periods = (int) Math.max(1, span / period);
        boolean zero = values.choice(node.get("missing"), Map.of("zero", true, "0", true, "unknown", false))
                .orElse(false);
        return findings.from(node, new Condition(metric, comparison, value, Duration.ofSeconds(period), periods, zero));
    }

    private static long impliedPeriod(long spanSeconds) {
        long usual = USUAL_PERIOD.toSeconds();
        if (spanSeconds < usual) {
            return spanSeconds;
        }
        return spanSeconds % usual == 0 ? usual : MINUTE.toSeconds();
    }

    private Metric metric(Node condition) {
        Map<String, String> dimensions = new TreeMap<>();
        condition.get("dimensions").children().forEach(pair -> dimensions.put(pair.key(), dimension(pair)));
        return new Metric(
                values.text(values.required(condition.get("metric"))).orElse(""),
                values.text(condition.get("namespace")).orElse(Metric.EMR_NAMESPACE),
                condition.has("dimensions") ? dimensions : Metric.OWN_CLUSTER,
                values.choice(condition.get("statistic"), Statistic.values()).orElse(Statistic.AVERAGE));
    }

    private String dimension(Node pair) {
        if (pair.kind() != Node.Kind.SCALAR) {
            findings.error(pair, "wrong-type", "a dimension needs one value", "Give it once, as text");
        }
        return pair.text();
    }

    private Node exactlyOne(Node node, List<String> keys) {
        List<String> given = keys.stream().filter(node::has).toList();
        if (given.isEmpty() && findings.sound(node)) {
            findings.error(
                    node.get(keys.get(0)),
                    "missing-key",
                    "one of " + String.join(", ", keys) + " is required",
                    "Add one");
        } else if (given.size() > 1) {
            findings.error(
                    node.get(given.get(1)),
                    "conflicting-keys",
                    String.join(" and ", given) + " exclude each other",
                    "Keep one");
        }
        return node.get(given.isEmpty() ? keys.get(0) : given.get(0));
    }
}
