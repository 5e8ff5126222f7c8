/** Which nodes must stay, for whom and until when. Every shrink is held to what this finds. */
@NullMarked
package io.bellows.engine.protection;

import org.jspecify.annotations.NullMarked;
