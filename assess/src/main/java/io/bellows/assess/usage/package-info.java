/** A cluster's past load, machines and prices, whichever cloud or file they came from. */
@NullMarked
package io.bellows.assess.usage;

import org.jspecify.annotations.NullMarked;
