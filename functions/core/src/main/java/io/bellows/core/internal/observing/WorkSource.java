package io.bellows.core.internal.observing;

import io.bellows.core.Description;
import io.bellows.core.internal.http.Deadline;
import io.bellows.policy.Policy;
import java.io.IOException;

/** A service on the cluster that knows more about its work than the cloud's monitoring does. */
public interface WorkSource {
    /** As a sentence would call it, such as "YARN". */
    String name();

    boolean wantedBy(Policy policy);

    /**
     * Adds what this source knows to what the sources before it have read.
     *
     * @throws IOException with a message for the operator; the pass goes on without this source
     */
    Work read(Description cluster, Work known, Deadline deadline) throws IOException;

    /** What an operator should do when it cannot be read. */
    String advice();
}
