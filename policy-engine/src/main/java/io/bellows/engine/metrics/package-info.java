/** A snapshot's figures, read as series. */
@NullMarked
package io.bellows.engine.metrics;

import org.jspecify.annotations.NullMarked;
