/** What may stop a shrink, and which nodes it spares. Not public API. */
@NullMarked
package io.bellows.engine.internal.guards;

import org.jspecify.annotations.NullMarked;
