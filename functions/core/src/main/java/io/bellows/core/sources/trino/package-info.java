/** Reads Trino's coordinator and workers, and tells workers to drain or to go back to work. */
@NullMarked
package io.bellows.core.sources.trino;

import org.jspecify.annotations.NullMarked;
