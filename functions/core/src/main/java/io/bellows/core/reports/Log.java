package io.bellows.core.reports;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.Fault;
import java.util.Optional;

/** Where passes and events are recorded. */
public interface Log {
    void decision(Report report);

    /** A tick has run, over this many clusters, and perhaps over one Google project only. */
    default void heartbeat(int clusters, Optional<String> project) {}

    /** A condition of a cluster has lasted long enough to tell someone. This is called on every pass while it does. */
    default void lasting(ObjectNode condition) {}
    /** An event that led to no pass. */
    default void ignored(String why, boolean malformed) {}

    /** A failure that belongs to no one decision. */
    void failure(Fault fault);
}
