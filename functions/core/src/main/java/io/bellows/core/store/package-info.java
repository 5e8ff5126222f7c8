/** Versioned documents with conditional writes, and the files that hold policies. */
@NullMarked
package io.bellows.core.store;

import org.jspecify.annotations.NullMarked;
