/** Chooses which clusters a tick reads, where the cloud rations reads. */
@NullMarked
package io.bellows.core.ticks;

import org.jspecify.annotations.NullMarked;
