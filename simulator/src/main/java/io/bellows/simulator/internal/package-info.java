/** Reads traces and Spark's event logs, and makes synthetic ones. Not public API. */
@NullMarked
package io.bellows.simulator.internal;

import org.jspecify.annotations.NullMarked;
