/** One description of the work on a cluster, whichever sources it came from, and the doubts about it. */
@NullMarked
package io.bellows.engine.work;

import org.jspecify.annotations.NullMarked;
