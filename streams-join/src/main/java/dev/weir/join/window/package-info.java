/**
 * The second stage. It stores the sections of each window whole, and hash-joins a window when both
 * watermarks have passed its end.
 */
@NullMarked
package dev.weir.join.window;

import org.jspecify.annotations.NullMarked;
