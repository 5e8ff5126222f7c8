package io.bellows.core.json;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.InvalidNullException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import io.bellows.core.BadInput;
import io.bellows.policy.Coded;
import io.bellows.policy.Text;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;

/** Jackson's complaints, in words for the person who wrote the JSON. */
final class JsonErrors {
    private static final Map<Class<?>, String> EXPECTED = Map.ofEntries(
            Map.entry(Instant.class, "a time with its zone, such as 2026-03-02T09:06:00Z"),
            Map.entry(double.class, "a number"),
            Map.entry(int.class, "a whole number"),
            Map.entry(Integer.class, "a whole number"));

    private JsonErrors() {}

    static BadInput ofSyntax(JsonProcessingException broken) {
        JsonLocation at = broken.getLocation();
        String where = at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
        return new BadInput("not valid JSON" + where + ": " + Text.complaint(broken.getOriginalMessage()));
    }

    static BadInput ofField(JsonMappingException wrong) {
        String field = wrong.getPath().stream()
                .map(step -> step.getFieldName() == null ? "[" + step.getIndex() + "]" : "." + step.getFieldName())
                .collect(joining())
                .replaceFirst("^\\.", "");
        return new BadInput((field.isEmpty() ? "" : field + ": ") + problem(wrong));
    }

    private static String problem(JsonMappingException wrong) {
        if (wrong instanceof ValueInstantiationException
                && wrong.getCause() instanceof IllegalArgumentException refusal) {
            return String.valueOf(refusal.getMessage());
        }
        if (wrong instanceof InvalidNullException || wrong.getOriginalMessage().startsWith("Missing required")) {
            return "a value is required";
        }
        Class<?> type = wrong instanceof MismatchedInputException mismatch && mismatch.getTargetType() != null
                ? mismatch.getTargetType()
                : Object.class;
        if (type.isEnum()) {
            return Arrays.stream(type.getEnumConstants())
                    .map(option -> ((Coded) option).code())
                    .collect(joining(", ", "expected one of ", ""));
        }
        if (Collection.class.isAssignableFrom(type)) {
            return "expected a list";
        }
        return EXPECTED.containsKey(type) ? "expected " + EXPECTED.get(type) : "the value is of the wrong kind";
    }
}
