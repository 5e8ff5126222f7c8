/** What every command shares: input and output, exit codes and tables. */
@NullMarked
package io.bellows.cli.console;

import org.jspecify.annotations.NullMarked;
