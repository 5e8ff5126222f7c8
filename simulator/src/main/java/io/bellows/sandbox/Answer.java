package io.bellows.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.json.Json;
import java.util.Map;

/** One HTTP response. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and its bytes are not shared.
record Answer(int status, Map<String, String> headers, byte[] body) {
    static Answer json(JsonNode body) {
        return json(200, body);
    }

    static Answer json(int status, JsonNode body) {
        return new Answer(
                status,
                Map.of("Content-Type", "application/json"),
                Json.write(body).getBytes(UTF_8));
    }

    static Answer xml(String body) {
        return new Answer(200, Map.of("Content-Type", "text/xml"), body.getBytes(UTF_8));
    }
}
