package io.bellows.engine.planning;

import io.bellows.engine.Memory;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What the stages so far have made of a cluster.
 *
 * @param draft absent while none of them has had anything to say
 */
record Staged(Optional<Draft> draft, Memory memory, List<String> notes) {
    static Staged of(Optional<Draft> draft, Memory memory) {
        return new Staged(draft, memory, List.of());
    }

    static Staged of(Draft draft, Memory memory) {
        return of(Optional.of(draft), memory);
    }

    /** Runs the next stage, unless one has answered already. */
    Staged or(Function<Memory, Staged> stage) {
        return draft.isPresent() ? this : followedBy(stage.apply(memory));
    }

    /** Runs a stage that may change the answer. */
    Staged then(BiFunction<Draft, Memory, Staged> stage) {
        return followedBy(stage.apply(draft.orElseThrow(), memory));
    }

    private Staged followedBy(Staged next) {
        return new Staged(
                next.draft,
                next.memory,
                Stream.concat(notes.stream(), next.notes.stream()).toList());
    }
}
