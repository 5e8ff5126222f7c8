/** Turns the sizes that are wanted into one decision. {@link io.bellows.engine.planning.Stages} lists its stages in order. */
@NullMarked
package io.bellows.engine.planning;

import org.jspecify.annotations.NullMarked;
