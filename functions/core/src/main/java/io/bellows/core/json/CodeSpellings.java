package io.bellows.core.json;

import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import java.util.Arrays;
import java.util.stream.Stream;

/** Reads a code as the clouds spell it too: {@code ON_DEMAND} and {@code onDemand} are {@code on-demand}. */
final class CodeSpellings extends DeserializationProblemHandler {
    @Override
    public Object handleWeirdStringValue(DeserializationContext context, Class<?> type, String value, String problem) {
        return Stream.ofNullable(type.getEnumConstants())
                .<Object>flatMap(Arrays::stream)
                .filter(option ->
                        ((Enum<?>) option).name().replace("_", "").equalsIgnoreCase(value.replaceAll("[ _-]", "")))
                .findFirst()
                .orElse(NOT_HANDLED);
    }
}
