/** The commands that check, import and replay a policy. */
@NullMarked
package io.bellows.cli.policies;

import org.jspecify.annotations.NullMarked;
