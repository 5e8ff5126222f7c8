package io.bellows.core.passes;

import io.bellows.core.reports.Report;
import io.bellows.core.state.State;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Something that a pass does to the world. {@link Commit} saves its plan first, so that a later pass can finish or undo it. */
interface Effect {
    /** What came of it.
     *
     * @param answer how the state changes now, if it does
     */
    record Done(Optional<UnaryOperator<State>> answer, Report report) {
        State after(State saved) {
            return answer.map(change -> change.apply(saved)).orElse(saved);
        }
    }

    /** The state that says what is about to be done. */
    State plan(State before);

    Done perform(State saved, Report report);
}
