/** What size the policy asks for. A proposer returns a size, and changes nothing. */
@NullMarked
package io.bellows.engine.sizing;

import org.jspecify.annotations.NullMarked;
