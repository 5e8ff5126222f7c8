package io.bellows.engine.memory;

import io.bellows.policy.Coded;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What one look at the cluster says of one node. */
public sealed interface Need {
    /** What an application has on a node. */
    enum Kind implements Coded {
        /** Its application master, without which it fails. */
        MASTER,
        /** Containers or blocks that stay until the application lets go of them, so that a drain could only kill them. */
        STEADY,
        /** Output that Spark may still read. */
        DATA,
        /** Tasks that run or are about to, and that will leave their output there. */
        TASKS,
        /** Nothing that anyone has reported, but the node has worked lately and YARN does not say where the files lie. */
        LIKELY_DATA;

        /** Whether a drain of the node can end without harm, provided that it waits for the data. */
        public boolean drainable() {
            return this != MASTER && this != STEADY;
        }
    }

    /**
     * An application needs the node.
     *
     * @param until the earliest that the need can expire. It is absent for a need that lasts as long as the application wants
     */
    record Needed(Kind kind, String owner, @Nullable Instant until) implements Need {}

    /** No application needs the node. */
    record Free() implements Need {}

    /** An application may need the node, and has not said. */
    record Unknown(String owner) implements Need {}
}
