/** Finds the deployment and the cluster that a command means. */
@NullMarked
package io.bellows.cli.sites;

import org.jspecify.annotations.NullMarked;
