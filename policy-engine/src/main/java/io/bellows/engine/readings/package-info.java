/** The parts of a snapshot: what YARN, Spark, Trino and the operator have said. */
@NullMarked
package io.bellows.engine.readings;

import org.jspecify.annotations.NullMarked;
