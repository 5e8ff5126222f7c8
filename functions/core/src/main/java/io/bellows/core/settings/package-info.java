/** A deployment's settings, secrets and policies. */
@NullMarked
package io.bellows.core.settings;

import org.jspecify.annotations.NullMarked;
