/** Asks the servers in the background, so that no request waits for one that is away. */
@NullMarked
package dev.weir.dashboard.watch;

import org.jspecify.annotations.NullMarked;
