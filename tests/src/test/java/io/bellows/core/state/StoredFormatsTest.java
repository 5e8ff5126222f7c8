package io.bellows.core.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.Mode;
import io.bellows.core.json.Json;
import io.bellows.core.reports.Replay;
import io.bellows.core.store.FolderStore;
import io.bellows.core.store.StoredRepository;
import io.bellows.core.ticks.Roster;
import io.bellows.engine.Decision;
import io.bellows.engine.Reason;
import io.bellows.policy.read.PolicyReader;
import io.bellows.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Documents as version 1 wrote them. They are never regenerated: every later release must open them whole. */
class StoredFormatsTest {
    private static final Path FOLDER = Path.of("tests/src/test/resources/formats");

    private static <T> void opensWhole(String name, Class<T> type) throws IOException {
        T value = new StoredRepository<>(new FolderStore(FOLDER.resolve(name).getParent()), "", type, null)
                .load(FOLDER.resolve(name).getFileName().toString())
                .value();
        JsonNode stored = Json.parse(Files.readString(FOLDER.resolve(name + ".json")));
        assertThat(leaves("", Json.parse(Json.write(value))))
                .containsAll(leaves("", stored.path("content")).toList());
    }

    /** Every value with its path. A later release may add fields, and must lose none. */
    private static Stream<String> leaves(String path, JsonNode node) {
        if (node.isArray()) {
            return IntStream.range(0, node.size())
                    .boxed()
                    .flatMap(index -> leaves(path + "/" + index, node.get(index)));
        }
        return node.isObject()
                ? node.propertyStream().flatMap(field -> leaves(path + "/" + field.getKey(), field.getValue()))
                : Stream.of(path + " = " + node);
    }

    @Test
    void stateHistoryAndRoster() throws IOException {
        opensWhole("state-1", State.class);
        opensWhole("history-1", History.class);
        opensWhole("roster-1", Roster.Listing.class);
        for (String moment : List.of("22112fc/growing/", "22112fc/draining-trino/")) {
            opensWhole(moment + "state", State.class);
            opensWhole(moment + "history", History.class);
        }
    }

    @Test
    void aLoggedDecisionReplaysToItselfInEachExportFormat() throws IOException {
        Replay replay = new Replay(PolicyReader.read("p", Files.readString(FOLDER.resolve("policy-1.yaml")))
                .orElseThrow());
        for (String line : Files.readAllLines(FOLDER.resolve("log-1.jsonl"))) {
            JsonNode logged = Json.parse(line);
            Stream.of(
                            line,
                            "2026-03-02T09:06:00.000Z " + line,
                            Json.write(Map.of("jsonPayload", logged)),
                            Json.write(Map.of("message", line)))
                    .forEach(exported -> assertThat(replay.next(exported)
                                    .map(decision -> decision.action().code() + Json.write(decision.targets()))
                                    .orElse(""))
                            .isEqualTo(logged.path("action").asText() + logged.path("targets")));
        }
    }

    @Test
    void aRecordingReplaysAndNewerVersionsAreRefused() throws IOException {
        Replay replay = new Replay(PolicyReader.read("p", Rig.RULES).orElseThrow());
        assertThat(replay.next(Files.readString(FOLDER.resolve("recording-1.jsonl")))
                        .orElseThrow()
                        .targets())
                .isEqualTo(Map.of("ig-TASK", 6));
        Stream.of("{\"logVersion\": 2}", "{\"version\": 2}")
                .forEach(line -> assertThatThrownBy(() -> replay.next(line)).hasMessageContaining("newer"));
    }

    @Test
    void historyIsBounded() {
        History.Entry entry =
                new History.Entry(Decision.hold(Instant.EPOCH, "a", Reason.STEADY, "x"), Mode.LIVE, null, null, null);
        assertThat(Stream.iterate(StoredHistory.BLANK, history -> history.plus(entry))
                        .skip(150)
                        .findFirst()
                        .orElseThrow()
                        .entries())
                .hasSize(100);
    }
}
