/** The commands that run the cluster model. */
@NullMarked
package io.bellows.cli.simulation;

import org.jspecify.annotations.NullMarked;
