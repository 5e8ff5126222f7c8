/** Reads running Spark applications through YARN's proxy. Not public API. */
@NullMarked
package io.bellows.core.internal.spark;

import org.jspecify.annotations.NullMarked;
