package io.bellows.engine;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.bellows.engine.planning.TrinoDrain;
import io.bellows.engine.planning.WorkingMemory;
import io.bellows.engine.tracking.ResizeTracker;
import java.util.List;
import java.util.Optional;

/** What one decision leaves for the next. It is opaque and never changes: the engine works on a copy. */
public final class Memory {
    @JsonValue
    final WorkingMemory content;

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    Memory(WorkingMemory content) {
        this.content = content;
    }

    public static Memory empty() {
        return new Memory(new WorkingMemory());
    }

    public Optional<InFlight> inFlight() {
        return Optional.ofNullable(content.intent).map(Intent::inFlight);
    }

    /** The Trino workers that should take no new work, by the cloud's ids. */
    public List<String> drainingWorkers() {
        return content.trinoDrain == null ? List.of() : content.trinoDrain.workers();
    }
    /** The memory once those workers have been told to go back to work. */
    public Memory withoutDrain() {
        return new Memory(TrinoDrain.withoutCall(content, null));
    }
    /** The memory once the cloud has accepted the intent's call: its datapoint is then spent. */
    public Memory accepted() {
        return new Memory(ResizeTracker.afterAcceptedCall(content));
    }
}
