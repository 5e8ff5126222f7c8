/** What asks for a pass, what comes of it, and the log that records it. */
@NullMarked
package io.bellows.core.reports;

import org.jspecify.annotations.NullMarked;
