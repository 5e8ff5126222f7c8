/** Reads running Spark applications through YARN's proxy. */
@NullMarked
package io.bellows.core.sources.spark;

import org.jspecify.annotations.NullMarked;
