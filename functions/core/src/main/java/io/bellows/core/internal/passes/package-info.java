/** One look at one cluster, from reading its state to logging the result. Not public API. */
@NullMarked
package io.bellows.core.internal.passes;

import org.jspecify.annotations.NullMarked;
