/** The JSON dialect of payloads, logs, recordings and stored documents. */
@NullMarked
package io.bellows.core.json;

import org.jspecify.annotations.NullMarked;
