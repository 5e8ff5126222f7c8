/** What the operator's commands do. */
@NullMarked
package io.bellows.core.operator;

import org.jspecify.annotations.NullMarked;
