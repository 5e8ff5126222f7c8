/** What is stored about each cluster, and how it is written without losing a race. Not public API. */
@NullMarked
package io.bellows.core.internal.state;

import org.jspecify.annotations.NullMarked;
