/** What a cloud says of a cluster, and the ports through which Bellows reads and resizes it. */
@NullMarked
package io.bellows.core.cloud;

import org.jspecify.annotations.NullMarked;
