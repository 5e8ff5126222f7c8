/** The control loop around the engine. This package has the few types that all its parts share. */
@NullMarked
package io.bellows.core;

import org.jspecify.annotations.NullMarked;
