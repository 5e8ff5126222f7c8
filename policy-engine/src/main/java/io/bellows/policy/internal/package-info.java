/** Text handling that the modules share. Not public API. */
@NullMarked
package io.bellows.policy.internal;

import org.jspecify.annotations.NullMarked;
