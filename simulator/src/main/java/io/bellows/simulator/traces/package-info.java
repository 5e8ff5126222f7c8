/** Reads job traces and Spark's event logs, and makes synthetic ones. */
@NullMarked
package io.bellows.simulator.traces;

import org.jspecify.annotations.NullMarked;
