/** Reads clusters' histories and machines' prices from the clouds, or from an export. */
@NullMarked
package io.bellows.assess.history;

import org.jspecify.annotations.NullMarked;
