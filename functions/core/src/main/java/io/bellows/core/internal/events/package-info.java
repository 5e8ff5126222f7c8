/** What both clouds' functions do with an event: read its payload, and answer it. Not public API. */
@NullMarked
package io.bellows.core.internal.events;

import org.jspecify.annotations.NullMarked;
