/** One look at one cluster, from reading its state to acting on the decision. Start at {@link io.bellows.core.passes.Reconciler}. */
@NullMarked
package io.bellows.core.passes;

import org.jspecify.annotations.NullMarked;
