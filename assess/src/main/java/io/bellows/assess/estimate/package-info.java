/** What the same work would have cost under a policy. */
@NullMarked
package io.bellows.assess.estimate;

import org.jspecify.annotations.NullMarked;
