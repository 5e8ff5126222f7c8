package io.bellows.engine.readings;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The cloud's word that a pool cannot have all the nodes that were asked for.
 *
 * @param largest the size that a quota leaves room for. Without it, the pool's present order is taken to have failed
 */
public record Shortage(
        @JsonProperty(required = true) String pool,
        @JsonProperty(required = true) Instant time,
        @Nullable Integer largest) {}
