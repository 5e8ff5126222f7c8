/** What both clouds' functions do with an event: read its payload, and answer it. */
@NullMarked
package io.bellows.core.events;

import org.jspecify.annotations.NullMarked;
