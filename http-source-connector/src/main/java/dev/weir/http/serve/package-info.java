/**
 * Speaks HTTP: the ports that tasks share, the limits on what a client may take up, and the
 * answers.
 */
@NullMarked
package dev.weir.http.serve;

import org.jspecify.annotations.NullMarked;
