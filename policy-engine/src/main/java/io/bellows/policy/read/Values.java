package io.bellows.policy.read;

import io.bellows.policy.Coded;
import io.bellows.policy.internal.Text;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Turns nodes into typed values. A bad value becomes a finding and reads as absent, so that reading goes on. */
final class Values {
    static final int LARGEST_SIZE = 100_000;

    private final Findings findings;

    Values(Findings findings) {
        this.findings = findings;
    }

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
        return parse(node, "some text", text -> Optional.of(text).filter(value -> !value.isEmpty()));
    }

    Optional<Integer> size(Node node) {
        return integer(node, 0, LARGEST_SIZE);
    }

    Optional<Integer> integer(Node node, int least, int most) {
        return parse(
                node,
                "a whole number from " + least + " to " + most,
                text -> decimal(text)
                        .filter(value -> value >= least && value <= most && value % 1 == 0)
                        .map(Double::intValue));
    }

    Optional<Double> number(Node node) {
        return parse(node, "a number, such as 15 or 0.75", Values::decimal);
    }

    Optional<Double> fraction(Node node) {
        return parse(node, "a number from 0 to 1", text -> decimal(text).filter(value -> value >= 0 && value <= 1));
    }

    boolean flag(Node node) {
        return choice(node, Map.of("true", true, "false", false, "yes", true, "no", false))
                .orElse(false);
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
