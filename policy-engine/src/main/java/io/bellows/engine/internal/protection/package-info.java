/** Which nodes must stay, for whom and until when. Every shrink is held to what this package finds. */
@NullMarked
package io.bellows.engine.internal.protection;

import org.jspecify.annotations.NullMarked;
