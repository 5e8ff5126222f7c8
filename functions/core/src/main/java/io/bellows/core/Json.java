package io.bellows.core;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;

/**
 * Bellows' JSON dialect.
 *
 * @deprecated This was public only for Bellows' own modules. It keeps working, and gains nothing new.
 */
@Deprecated
public final class Json {
    public static final ObjectMapper MAPPER = io.bellows.core.internal.json.Json.MAPPER;

    private Json() {}

    public static ObjectNode object() {
        return io.bellows.core.internal.json.Json.object();
    }

    public static JsonNode parse(String text) {
        return io.bellows.core.internal.json.Json.parse(text);
    }

    public static <T> T bind(JsonNode tree, Class<T> type) {
        return io.bellows.core.internal.json.Json.bind(tree, type);
    }

    public static void print(JsonNode record) {
        io.bellows.core.internal.json.Json.print(record);
    }

    public static String write(Object value) {
        return io.bellows.core.internal.json.Json.write(value);
    }
}
