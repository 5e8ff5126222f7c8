package io.bellows.core.operator;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.json.Json;
import io.bellows.core.reports.Report;
import io.bellows.engine.Engine;
import io.bellows.engine.Memory;
import io.bellows.engine.Snapshot;
import io.bellows.policy.Policy;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Pattern;

/** Moves a dry run to another time. The load and the cooldowns move along, so only the schedules differ. */
public final class OtherTime {
    private static final Pattern TIME = Pattern.compile("(?<=\")\\d{4}-\\d\\d-\\d\\dT[\\d:.]+Z(?=\")");

    private OtherTime() {}

    public static Report decide(Report seen, Policy policy, Instant time) {
        Snapshot now = requireNonNull(seen.snapshot());
        Duration shift = Duration.between(now.time(), time);
        ObjectNode moved = moved(now, shift);
        moved.set(
                "warm",
                Json.MAPPER.valueToTree(
                        now.warm() != null && time.isBefore(now.warm().until()) ? now.warm() : null));
        Snapshot snapshot = Json.bind(moved, Snapshot.class);
        Memory memory = Json.bind(moved(requireNonNull(seen.memory()), shift), Memory.class);
        return seen.withDecision(Engine.decide(policy, snapshot, memory).decision())
                .withSnapshot(snapshot)
                .withMemory(memory);
    }

    private static ObjectNode moved(Object value, Duration shift) {
        return (ObjectNode) Json.parse(TIME.matcher(Json.write(value))
                .replaceAll(found -> Instant.parse(found.group()).plus(shift).toString()));
    }
}
