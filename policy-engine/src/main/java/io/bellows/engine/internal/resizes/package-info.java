/** Follows a resize from its saved intent until it has settled. Not public API. */
@NullMarked
package io.bellows.engine.internal.resizes;

import org.jspecify.annotations.NullMarked;
