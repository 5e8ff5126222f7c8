package io.bellows.core.sources;

import io.bellows.core.cloud.Description;
import io.bellows.core.http.Deadline;
import io.bellows.engine.Snapshot;
import io.bellows.policy.Policy;
import io.bellows.policy.Source;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;

/** A service on the cluster that knows more about its work than the cloud's monitoring does. */
public interface WorkSource {
    /**
     * One look at one of a cluster's sources.
     *
     * @param inDepth whether a shrink is wanted, so that it is worth finding out what each node holds
     */
    record Look(Policy policy, boolean inDepth, Instant now, Deadline deadline) {}

    Source source();

    /**
     * Adds what this source knows to what the sources before it have read.
     *
     * @throws IOException with a message for the operator; the pass goes on without this source
     */
    Readings read(Description cluster, Readings known, Look look) throws IOException;

    /** Whether the reading shows that the source can be reached. Absent if there was nothing to ask. */
    default Optional<Boolean> answered(Readings read, Instant now) {
        return Optional.of(true);
    }

    /** What an operator should do when it cannot be read. */
    String advice();

    /** Why a reading that met no trouble does not show that the source can be reached, if it does not. */
    default Optional<String> untested(Snapshot snapshot) {
        return Optional.empty();
    }
}
