package io.bellows.policy.read;

import io.bellows.policy.Coded;
import io.bellows.policy.Metric;
import io.bellows.policy.Text;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Turns nodes into typed values. A bad value becomes a finding and reads as absent, so that reading goes on. */
record Values(Findings findings) {
    static final int LARGEST_SIZE = 100_000;

    private static final Pattern GROUPED = Pattern.compile("[1-9]\\d{0,2}[.,]\\d{3}");

    /** Spelling without case or separators: ON_DEMAND, on-demand and onDemand are one word. */
    static String fold(String word) {
        return word.toLowerCase(Locale.ROOT).replaceAll("[\\s_/-]", "");
    }

    Node required(Node node) {
        if (!node.present()) {
            findings.error(node, "missing-key", "'" + node.key() + "' is required", "Add it");
        }
        return node;
    }

    Optional<String> text(Node node) {
        checkEncoding(node);
        return parse(node, "some text", text -> Optional.of(text).filter(value -> !value.isEmpty()));
    }

    /** Bytes that are not UTF-8 are decoded as the replacement character, and such a name matches nothing. */
    void checkEncoding(Node node) {
        if (node.text().contains("\ufffd")) {
            findings.warn(
                    node,
                    "not-unicode",
                    Text.quote(node.text()) + " has characters in another encoding than UTF-8",
                    "Save the file as UTF-8");
        }
    }

    Optional<Integer> size(Node node) {
        return integer(node, 0, LARGEST_SIZE);
    }

    Optional<Integer> integer(Node node, int least, int most) {
        if (GROUPED.matcher(node.text().strip()).matches()) {
            findings.error(
                    node,
                    "bad-value",
                    Text.quote(node.text()) + " may be a decimal, or a number with a thousands separator",
                    "Write the digits alone");
            return Optional.empty();
        }
        return parse(
                node,
                "a whole number from " + least + " to " + most,
                text -> decimal(text)
                        .filter(value -> value >= least && value <= most && value % 1 == 0)
                        .map(Double::intValue));
    }

    /** A threshold on this metric. A percent sign may follow, unless the metric is known to be something else. */
    Optional<Double> threshold(Node node, Metric metric) {
        boolean percentage = KnownMetrics.isPercentage(metric);
        boolean maySayPercent = percentage || !metric.isStandard();
        Optional<Double> value = parse(
                node,
                "a number, such as 15 or 0.75" + (maySayPercent ? "" : "; " + metric.name() + " is no percentage"),
                text -> decimal(maySayPercent ? text.replaceFirst(" ?%$", "") : text));
        if (percentage
                && !node.text().contains("%")
                && value.filter(share -> share > 0 && share < 1).isPresent()) {
            findings.warn(
                    node,
                    "ambiguous-number",
                    metric.name() + " is a percentage from 0 to 100, so " + node.text() + " is less than one percent",
                    "Write " + Text.number(100 * value.get()) + ", or " + node.text() + "% if that is what you mean");
        } else if (GROUPED.matcher(node.text().strip()).matches() && value.isPresent()) {
            findings.warn(
                    node,
                    "ambiguous-number",
                    Text.quote(node.text()) + " is read as a decimal, " + value.get(),
                    "Write a thousands number with the digits alone");
        }
        return value;
    }

    Optional<Double> fraction(Node node) {
        return parse(node, "a number from 0 to 1", text -> decimal(text).filter(value -> value >= 0 && value <= 1));
    }

    boolean flag(Node node) {
        return truth(node).orElse(false);
    }

    Optional<Boolean> truth(Node node) {
        return choice(node, Map.of("true", true, "false", false, "yes", true, "no", false, "on", true, "off", false));
    }

    Optional<Duration> duration(Node node, Duration least, Duration most) {
        return parse(
                node,
                "a duration with a unit (90s, 5m, 2h) from " + Text.duration(least) + " to " + Text.duration(most),
                text -> Text.parseDuration(text.equals("0") ? "0s" : text)
                        .filter(value -> value.compareTo(least) >= 0 && value.compareTo(most) <= 0));
    }

    <T extends Coded> Optional<T> choice(Node node, T[] options) {
        return choice(node, Arrays.stream(options).collect(Collectors.toMap(Coded::code, option -> option)));
    }

    <T> Optional<T> choice(Node node, Map<String, T> options) {
        return parse(
                node,
                "one of " + String.join(", ", new TreeSet<>(options.keySet())),
                text -> options.entrySet().stream()
                        .filter(option -> fold(option.getKey()).equals(fold(text)))
                        .map(Map.Entry::getValue)
                        .findFirst());
    }

    <T> Optional<T> parse(Node node, String expected, Function<String, Optional<T>> parser) {
        if (node.kind() != Node.Kind.SCALAR) {
            return Optional.empty();
        }
        Optional<T> value = parser.apply(node.text().strip());
        if (value.isEmpty()) {
            findings.error(node, "bad-value", Text.quote(node.text()) + " is not valid here", "Write " + expected);
        }
        return value;
    }

    /** Refuses a lower bound above its upper bound, naming both fields. */
    void ordered(Node lower, int low, Node upper, int high) {
        if (low > high && findings.sound(lower) && findings.sound(upper)) {
            findings.error(
                    lower.present() ? lower : upper,
                    "impossible-bounds",
                    lower.key() + " (" + low + ") is above " + upper.key() + " (" + high + ")",
                    "Lower the first or raise the second");
        }
    }

    static Optional<Double> decimal(String text) {
        return text.matches("[+-]?(\\d{1,20}\\.?\\d{0,30}|\\.\\d{1,30})([eE][+-]?\\d{1,2})?")
                ? Optional.of(Double.parseDouble(text))
                : Optional.empty();
    }
}
