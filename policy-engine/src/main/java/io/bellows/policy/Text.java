package io.bellows.policy;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.time.Duration;
import java.util.Optional;

/**
 * How Bellows reads and writes durations, numbers and text.
 *
 * @deprecated This was public only for Bellows' own modules. It keeps working, and gains nothing new.
 */
@Deprecated
public final class Text {
    private Text() {}

    public static Optional<Duration> parseDuration(String text) {
        return io.bellows.policy.internal.Text.parseDuration(text);
    }

    public static String duration(Duration duration) {
        return io.bellows.policy.internal.Text.duration(duration);
    }

    public static String number(double value) {
        return io.bellows.policy.internal.Text.number(value);
    }

    public static String quote(String text) {
        return io.bellows.policy.internal.Text.quote(text);
    }

    public static String complaint(String message) {
        return io.bellows.policy.internal.Text.complaint(message);
    }

    public static Reader reader(InputStream bytes) throws IOException {
        return io.bellows.policy.internal.Text.reader(bytes);
    }

    public static String decode(byte[] bytes) {
        return io.bellows.policy.internal.Text.decode(bytes);
    }
}
