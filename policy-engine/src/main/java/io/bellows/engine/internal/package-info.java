/**
 * The stages of a decision, which {@link io.bellows.engine.internal.Stages} runs in order. No package named {@code
 * internal}, or below one, is public API: it may change in any release.
 */
@NullMarked
package io.bellows.engine.internal;

import org.jspecify.annotations.NullMarked;
