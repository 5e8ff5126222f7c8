/** Compares what a cluster's history cost with what Bellows would have cost. Not public API. */
@NullMarked
package io.bellows.simulator.internal.assess;

import org.jspecify.annotations.NullMarked;
