package io.bellows.core.state;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.BadInput;
import io.bellows.core.Fault;
import io.bellows.core.json.Json;
import io.bellows.engine.Reason;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** A history as it is stored. Its entries stay as they were written, whichever release wrote them. */
record StoredHistory(List<JsonNode> entries) {
    static final StoredHistory BLANK = new StoredHistory(List.of());
    private static final int MOST_ENTRIES = 100;

    /** Well under DynamoDB's 400 KB an item. */
    private static final int MOST_CHARACTERS = 200_000;

    StoredHistory {
        entries = List.copyOf(entries);
    }

    History read() {
        try {
            return new History(entries.stream()
                    .map(entry -> Json.bind(entry, History.Entry.class))
                    .toList());
        } catch (BadInput corrupt) {
            throw new Fault(Fault.Cause.STATE, "the stored history cannot be read: " + corrupt.getMessage());
        }
    }

    /** Whether the newest entry is an operator's own note of a pause, which has no sizes, and not the decision of a pass. */
    boolean endsWithUnseenPause() {
        JsonNode newest = entries.isEmpty()
                ? Json.object()
                : entries.get(entries.size() - 1).path("decision");
        return newest.path("reason").asText().equals(Reason.PAUSED.code()) && !newest.hasNonNull("sizes");
    }

    StoredHistory plus(History.Entry entry) {
        boolean replaces =
                entry.decision().reason() == Reason.PAUSED && entry.decision().sizes() != null && endsWithUnseenPause();
        Deque<JsonNode> newest = new ArrayDeque<>(List.of(Json.MAPPER.<JsonNode>valueToTree(entry)));
        int characters = Json.write(entry).length();
        for (int index = entries.size() - (replaces ? 2 : 1); index >= 0 && newest.size() < MOST_ENTRIES; index--) {
            characters += Json.write(entries.get(index)).length();
            if (characters > MOST_CHARACTERS) {
                break;
            }
            newest.addFirst(entries.get(index));
        }
        return new StoredHistory(List.copyOf(newest));
    }
}
