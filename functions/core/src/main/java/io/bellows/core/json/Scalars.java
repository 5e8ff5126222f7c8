package io.bellows.core.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Times, durations and whole numbers in JSON, as other programs write them. */
public final class Scalars {
    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .parseLenient()
            .appendOffset("+HH", "Z")
            .toFormatter(Locale.ROOT);

    /** From 2001 on, so that a count of seconds from some other start is not taken for a date. */
    private static final Pattern EPOCH = Pattern.compile("[1-9]\\d{9}(\\.\\d{1,9})?|[1-9]\\d{12}|[1-9]\\.\\d{1,17}E9");

    private Scalars() {}

    /** A number too large for seconds is milliseconds. */
    public static Instant sinceEpoch(double number) {
        return Instant.ofEpochMilli(Math.round(number < 1e11 ? number * 1000 : number));
    }

    static SimpleModule module() {
        // 4.0 is a whole number, and 4.5 is not.
        Function<String, Integer> whole = text -> new BigDecimal(text).intValueExact();
        return new SimpleModule()
                .addSerializer(Instant.class, ToStringSerializer.instance)
                .addSerializer(Duration.class, ToStringSerializer.instance)
                .addDeserializer(
                        Instant.class,
                        new FromText<>(Instant.class, text -> time(text).orElseThrow()))
                .addDeserializer(Duration.class, new FromText<>(Duration.class, Duration::parse))
                .addDeserializer(Integer.class, new FromText<>(Integer.class, whole))
                .addDeserializer(int.class, new FromText<>(int.class, whole));
    }

    /** Reads an ISO time with any spelling of its offset, and a space for its T; or seconds or milliseconds since 1970. */
    public static Optional<Instant> time(String text) {
        if (EPOCH.matcher(text).matches()) {
            return Optional.of(sinceEpoch(Double.parseDouble(text)));
        }
        try {
            return Optional.of(OffsetDateTime.parse(text.strip().replace(' ', 'T'), TIME))
                    .filter(time -> Math.abs(time.getYear()) < 10_000)
                    .map(OffsetDateTime::toInstant);
        } catch (DateTimeException malformed) {
            return Optional.empty();
        }
    }

    private static final class FromText<T> extends JsonDeserializer<T> {
        private final Class<T> type;
        private final Function<String, T> reader;

        FromText(Class<T> type, Function<String, T> reader) {
            this.type = type;
            this.reader = reader;
        }

        @Override
        public T deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            try {
                return reader.apply(parser.getText());
            } catch (ArithmeticException
                    | IllegalArgumentException
                    | DateTimeException
                    | NoSuchElementException wrong) {
                throw MismatchedInputException.from(parser, type, "unreadable");
            }
        }

        /** A null where a number must be is missing data, and missing is not zero. */
        @Override
        public @Nullable T getNullValue(DeserializationContext context) throws JsonMappingException {
            if (type.isPrimitive()) {
                throw MismatchedInputException.from(context.getParser(), type, "null");
            }
            return null;
        }

        @Override
        public @Nullable Object getAbsentValue(DeserializationContext context) {
            return type.isPrimitive() ? 0 : null;
        }
    }
}
