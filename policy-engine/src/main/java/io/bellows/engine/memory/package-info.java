/** The parts of what one decision leaves for the next. Each is immutable, and is stored as it is. */
@NullMarked
package io.bellows.engine.memory;

import org.jspecify.annotations.NullMarked;
