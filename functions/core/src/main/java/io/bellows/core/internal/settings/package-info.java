/** A deployment's own settings, and the settings of a cluster that bear on scaling. Not public API. */
@NullMarked
package io.bellows.core.internal.settings;

import org.jspecify.annotations.NullMarked;
