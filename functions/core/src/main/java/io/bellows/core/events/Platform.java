package io.bellows.core.events;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.cloud.Description;
import io.bellows.core.passes.Deployment;
import java.util.Optional;

/** One cloud, wired from its settings, as the command line needs it. */
public interface Platform {
    Deployment deployment();

    /** Runs one event through the real handler, and returns its answer. */
    JsonNode handle(String event);

    /** The cloud's own scaling policy for a cluster, as a document that the policy reader takes. */
    Optional<String> nativePolicy(Description cluster);
}
