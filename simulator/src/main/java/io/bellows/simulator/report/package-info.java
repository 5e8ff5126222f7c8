/** Compares the results of runs, as a table and as a page. */
@NullMarked
package io.bellows.simulator.report;

import org.jspecify.annotations.NullMarked;
