package io.bellows.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import io.bellows.core.json.Json;
import java.util.Map;

/**
 * One HTTP request, decoded.
 *
 * @param action the IAM action or Google permission that the real service would check
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and its bytes are not shared.
record Call(String action, String method, String path, Map<String, String> query, Headers headers, byte[] body) {
    JsonNode json() {
        return body.length == 0 ? Json.object() : Json.parse(new String(body, UTF_8));
    }

    String parameter(String name) {
        return query.getOrDefault(name, "");
    }
}
