package io.bellows.core.internal.observing;

import io.bellows.engine.SparkApplication;
import io.bellows.engine.YarnNode;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link WorkSource}s have read of a cluster.
 *
 * @param figures present values, by the names under which a policy reads them
 * @param nodes absent until a source has listed them
 * @param spark absent until Spark has been read
 * @param applications those that YARN is running
 * @param notes what the decision should say of the reading. Each starts with the name of its source
 */
public record Work(
        Map<String, Double> figures,
        @Nullable List<YarnNode> nodes,
        @Nullable List<SparkApplication> spark,
        List<Application> applications,
        List<String> notes) {
    public static final Work UNKNOWN = new Work(Map.of(), null, null, List.of(), List.of());

    /**
     * An application of any kind.
     *
     * @param proxy where YARN's proxy serves its pages, on one of the cluster's masters or its gateway
     */
    public record Application(String id, String type, Instant started, Optional<URI> proxy) {}
}
