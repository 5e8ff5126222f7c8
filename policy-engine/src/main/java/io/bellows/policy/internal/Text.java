package io.bellows.policy.internal;

import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;

/** How Bellows reads and writes durations, numbers and text. */
public final class Text {
    private static final Pattern DURATION =
            Pattern.compile("(?:(\\d{1,5})d)?(?:(\\d{1,6})h)?(?:(\\d{1,7})m)?(?:(\\d{1,9})(?:\\.\\d+)?s)?");
    private static final List<ChronoUnit> UNITS =
            List.of(ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES, ChronoUnit.SECONDS);

    private Text() {}

    /** Reads {@code 90s}, {@code 5m}, {@code 1h30m} or {@code 1d}. */
    public static Optional<Duration> parseDuration(String text) {
        Matcher parts = DURATION.matcher(text.replace(" ", "").toLowerCase(Locale.ROOT));
        if (text.isBlank() || !parts.matches()) {
            return Optional.empty();
        }
        Duration total = Duration.ZERO;
        for (int unit = 0; unit < UNITS.size(); unit++) {
            total = total.plus(Long.parseLong(requireNonNullElse(parts.group(unit + 1), "0")), UNITS.get(unit));
        }
        return Optional.of(total);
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
        return "'" + line.replaceAll("\\p{Cntrl}", " ") + "'";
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
