package io.bellows.core;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * What a function makes of one event.
 *
 * @deprecated This was public only for Bellows' own handlers. Pass the event to {@link Platform#handle}.
 */
@Deprecated
public final class Reply {
    private final io.bellows.core.internal.events.Reply reply;

    private Reply(io.bellows.core.internal.events.Reply reply) {
        this.reply = reply;
    }

    public static JsonNode to(String event, Log log, BiConsumer<JsonNode, Reply> handling) {
        return io.bellows.core.internal.events.Reply.to(
                event, log, (parsed, reply) -> handling.accept(parsed, new Reply(reply)));
    }

    public void looked(Report report) {
        reply.looked(report);
    }

    public void swept(List<Report> reports) {
        reply.swept(reports);
    }

    public void decided(Report report) {
        reply.decided(report);
    }

    public void ignored(String why) {
        reply.ignored(why);
    }

    public void put(String field, Object value) {
        reply.put(field, value);
    }
}
