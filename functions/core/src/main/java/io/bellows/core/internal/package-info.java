/** The parts of the control loop. No package named {@code internal}, or below one, is public API. */
@NullMarked
package io.bellows.core.internal;

import org.jspecify.annotations.NullMarked;
