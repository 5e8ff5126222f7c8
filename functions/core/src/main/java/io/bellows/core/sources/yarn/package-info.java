/** Reads the work on a cluster from YARN's ResourceManager. */
@NullMarked
package io.bellows.core.sources.yarn;

import org.jspecify.annotations.NullMarked;
