/** The page that shows an assessment. */
@NullMarked
package io.bellows.assess.report;

import org.jspecify.annotations.NullMarked;
