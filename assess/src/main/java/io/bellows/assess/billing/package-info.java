/** What a cluster really cost. Nothing here is simulated. */
@NullMarked
package io.bellows.assess.billing;

import org.jspecify.annotations.NullMarked;
