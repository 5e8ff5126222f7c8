/** Runs a trace on the cluster model, under the real reconciler or under a baseline. */
@NullMarked
package io.bellows.simulator.run;

import org.jspecify.annotations.NullMarked;
