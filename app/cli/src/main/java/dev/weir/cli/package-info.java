/**
 * The {@code weir} command. Results go to standard output and all else to standard error. It exits
 * with 0 when done, 1 when the work failed, and 2 when the call or the config is wrong.
 */
@NullMarked
package dev.weir.cli;

import org.jspecify.annotations.NullMarked;
