/** Follows each cluster's conditions over time, and tells people when one begins and when it ends. */
@NullMarked
package io.bellows.core.alerts;

import org.jspecify.annotations.NullMarked;
