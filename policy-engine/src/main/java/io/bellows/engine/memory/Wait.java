package io.bellows.engine.memory;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;

/** Nodes on order: when the wait began, when a node last arrived, and how many ran then. */
public record Wait(
        @JsonProperty(required = true) Instant began,
        @JsonProperty(required = true) Instant since,
        int running) {}
