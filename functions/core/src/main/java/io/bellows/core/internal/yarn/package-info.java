/** Reads the work on a cluster from YARN's ResourceManager. Not public API. */
@NullMarked
package io.bellows.core.internal.yarn;

import org.jspecify.annotations.NullMarked;
