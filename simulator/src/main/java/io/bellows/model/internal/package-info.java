/** What the simulator and the sandbox give to the cluster model, and read from it. Not public API. */
@NullMarked
package io.bellows.model.internal;

import org.jspecify.annotations.NullMarked;
