/** The JSON dialect of payloads, logs, recordings and stored documents. Not public API. */
@NullMarked
package io.bellows.core.internal.json;

import org.jspecify.annotations.NullMarked;
