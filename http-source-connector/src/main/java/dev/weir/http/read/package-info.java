/**
 * Turns the body of a request into rows: all of them, or a fault with its line. It goes piece by
 * piece, so that a large body is never in memory as rows.
 */
@NullMarked
package dev.weir.http.read;

import org.jspecify.annotations.NullMarked;
