package io.bellows.policy;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;

/** How Bellows reads and writes durations, numbers and text. */
public final class Text {
    /** An amount and a unit. The unit's first letter names it. */
    private static final String TERM =
            "(\\d{1,9}(?:\\.\\d{1,9})?) *(w(?:ee)?ks?|w|d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)";

    private static final Pattern DURATION_TERM = Pattern.compile(TERM);
    private static final Pattern DURATION = Pattern.compile("(?:" + TERM + "(?:,? *| and )){1,5}");
    private static final Map<Character, Integer> UNIT_SECONDS =
            Map.of('w', 604_800, 'd', 86_400, 'h', 3600, 'm', 60, 's', 1);

    /** What can break a line, drive a terminal or reorder the text around it. */
    public static final Pattern UNSAFE =
            Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u061c\\u200e\\u200f\\u202a-\\u202e\\u2066-\\u2069]");

    private Text() {}

    /** The one reader of durations: {@code 90s}, {@code 1h30m}, {@code 1.5h}, {@code 10 minutes} or {@code PT5M}. */
    public static Optional<Duration> parseDuration(String written) {
        String text = written.strip().toLowerCase(Locale.ROOT);
        if (DURATION.matcher(text).matches()) {
            double seconds = DURATION_TERM
                    .matcher(text)
                    .results()
                    .mapToDouble(term -> Double.parseDouble(term.group(1))
                            * UNIT_SECONDS.getOrDefault(term.group(2).charAt(0), 1))
                    .sum();
            return Optional.of(Duration.ofSeconds((long) (seconds + 1e-6)));
        }
        try {
            return Optional.of(Duration.parse(text).truncatedTo(ChronoUnit.SECONDS))
                    .filter(duration -> !duration.isNegative());
        } catch (DateTimeException notIso) {
            return Optional.empty();
        }
    }

    public static String duration(Duration duration) {
        String text = part(duration.toHours(), "h")
                + part(duration.toMinutesPart(), "m")
                + part(duration.toSecondsPart(), "s");
        return text.isEmpty() ? "0s" : text;
    }

    private static String part(long amount, String unit) {
        return amount == 0 ? "" : amount + unit;
    }

    /** At most two decimals, and none that are zero. */
    public static String number(double value) {
        return Double.isFinite(value)
                ? BigDecimal.valueOf(value)
                        .setScale(2, RoundingMode.HALF_UP)
                        .stripTrailingZeros()
                        .toPlainString()
                : String.valueOf(value);
    }

    /** A user's text, short and on one line, for use inside a message. */
    public static String quote(String text) {
        String line = text.length() > 80 ? text.substring(0, 80) + "…" : text;
        return "'" + oneLine(line) + "'";
    }

    /** A user's text in full, with a space for each character that is {@link #UNSAFE}. */
    public static String oneLine(String text) {
        return UNSAFE.matcher(text).replaceAll(" ");
    }

    /** For example "ig-A to 6 and ig-B to 0". */
    public static String targets(Map<String, Integer> sizes) {
        return sizes.entrySet().stream()
                .map(pool -> pool.getKey() + " to " + pool.getValue())
                .collect(joining(" and "));
    }

    /** A JSON or YAML parser's complaint on one line, without its advice to programmers. */
    public static String complaint(String message) {
        return message.replaceAll("\\s+", " ")
                .replaceAll(
                        " ?\\((for \\w+ starting|start marker|bound as|not recognized as) .*|(, from|: enable) `.*",
                        "");
    }

    /** Decodes a user's file: UTF-8, unless a byte order mark says otherwise. */
    public static Reader reader(InputStream bytes) throws IOException {
        BOMInputStream in = BOMInputStream.builder()
                .setInputStream(bytes)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        return new InputStreamReader(in, requireNonNullElse(in.getBOMCharsetName(), "UTF-8"));
    }

    public static String decode(byte[] bytes) {
        try (Reader reader = reader(new ByteArrayInputStream(bytes))) {
            return IOUtils.toString(reader);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }
}
