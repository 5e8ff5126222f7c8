/** A snapshot's figures, read as series and as load. Not public API. */
@NullMarked
package io.bellows.engine.internal.metrics;

import org.jspecify.annotations.NullMarked;
