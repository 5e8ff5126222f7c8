/** Google's clients and Dataproc's metric names, which the functions and the command line share. Not public API. */
@NullMarked
package io.bellows.gcp.internal;

import org.jspecify.annotations.NullMarked;
