/** What size the policy asks for. Not public API. */
@NullMarked
package io.bellows.engine.internal.sizing;

import org.jspecify.annotations.NullMarked;
