package io.bellows.core;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.engine.Cloud;
import java.time.Instant;

/**
 * Reads the messages that people and programs write to Bellows.
 *
 * @deprecated This was public only for Bellows' own handlers. Pass the message to {@link Platform#handle}.
 */
@Deprecated
public final class Payloads {
    private Payloads() {}

    public static Request manual(JsonNode payload, Cloud cloud) {
        return io.bellows.core.internal.events.Payloads.manual(payload, cloud, Instant.now());
    }

    public static Request published(JsonNode message, Cloud cloud, Instant now) {
        return io.bellows.core.internal.events.Payloads.published(message, cloud, now);
    }
}
