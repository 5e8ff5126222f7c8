/** HTTP calls to the services on a cluster itself. */
@NullMarked
package io.bellows.core.http;

import org.jspecify.annotations.NullMarked;
