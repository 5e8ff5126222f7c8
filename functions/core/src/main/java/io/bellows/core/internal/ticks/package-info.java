/** Chooses which clusters a tick reads, where the cloud rations reads. Not public API. */
@NullMarked
package io.bellows.core.internal.ticks;

import org.jspecify.annotations.NullMarked;
