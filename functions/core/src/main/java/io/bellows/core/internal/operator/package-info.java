/** What the operator's commands find out. Not public API. */
@NullMarked
package io.bellows.core.internal.operator;

import org.jspecify.annotations.NullMarked;
