/** Which pools are managed, what bounds them, and how a size is shared among them. */
@NullMarked
package io.bellows.engine.pools;

import org.jspecify.annotations.NullMarked;
