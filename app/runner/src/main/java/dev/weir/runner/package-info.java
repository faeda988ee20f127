/**
 * Runs a whole pipeline in one process: a Connect worker with no REST server, the joins beside it
 * and, if the file names no cluster, a broker.
 */
@NullMarked
package dev.weir.runner;

import org.jspecify.annotations.NullMarked;
