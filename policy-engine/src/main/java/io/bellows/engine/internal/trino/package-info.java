/** Sizes a cluster by Trino's load, and drains Trino's workers before they are removed. */
@NullMarked
package io.bellows.engine.internal.trino;

import org.jspecify.annotations.NullMarked;
