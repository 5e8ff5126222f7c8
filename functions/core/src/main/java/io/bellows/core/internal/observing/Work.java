package io.bellows.core.internal.observing;

import io.bellows.engine.YarnNode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link WorkSource}s have read of a cluster.
 *
 * @param figures present values, by the names under which a policy reads them
 * @param nodes absent until a source has listed them
 * @param notes what the decision should say of the reading. Each starts with the name of its source
 */
public record Work(Map<String, Double> figures, @Nullable List<YarnNode> nodes, List<String> notes) {
    public static final Work UNKNOWN = new Work(Map.of(), null, List.of());
}
