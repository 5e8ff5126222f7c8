/** The commands that show or change a live cluster. */
@NullMarked
package io.bellows.cli.clusters;

import org.jspecify.annotations.NullMarked;
