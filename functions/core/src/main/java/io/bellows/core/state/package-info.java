/** What is stored about each cluster. */
@NullMarked
package io.bellows.core.state;

import org.jspecify.annotations.NullMarked;
