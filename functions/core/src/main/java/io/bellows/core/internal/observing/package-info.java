/** Builds a snapshot of a cluster, and has the engine decide on it. Not public API. */
@NullMarked
package io.bellows.core.internal.observing;

import org.jspecify.annotations.NullMarked;
