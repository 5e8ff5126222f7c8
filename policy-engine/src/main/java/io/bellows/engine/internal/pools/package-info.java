/** Which pools are managed, what bounds them, and how a size is shared among them. Not public API. */
@NullMarked
package io.bellows.engine.internal.pools;

import org.jspecify.annotations.NullMarked;
