/** Reads clusters' histories and machines' prices from the clouds, for {@code bellows assess}. Not public API. */
@NullMarked
package io.bellows.cli.internal.history;

import org.jspecify.annotations.NullMarked;
