/** The AWS clients, which the function and the command line share. Not public API. */
@NullMarked
package io.bellows.aws.internal;

import org.jspecify.annotations.NullMarked;
