/**
 * Runs the built Weir and a tuned peer in turns, on the same input and the same servers, and checks
 * what each wrote. Only ratios from one run mean anything.
 */
@NullMarked
package dev.weir.benchmarks;

import org.jspecify.annotations.NullMarked;
