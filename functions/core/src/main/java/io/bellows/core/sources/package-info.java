/** The port to the services that know more of the work than the cloud does, and what they answer. */
@NullMarked
package io.bellows.core.sources;

import org.jspecify.annotations.NullMarked;
