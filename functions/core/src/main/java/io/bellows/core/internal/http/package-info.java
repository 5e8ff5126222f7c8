/** HTTP calls to the services on a cluster itself. Not public API. */
@NullMarked
package io.bellows.core.internal.http;

import org.jspecify.annotations.NullMarked;
