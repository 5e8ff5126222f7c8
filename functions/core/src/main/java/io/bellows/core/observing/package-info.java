/** Builds a snapshot of a cluster from the cloud's metrics and the cluster's own services. */
@NullMarked
package io.bellows.core.observing;

import org.jspecify.annotations.NullMarked;
