/** Follows a resize from its saved intent until it has settled. */
@NullMarked
package io.bellows.engine.tracking;

import org.jspecify.annotations.NullMarked;
