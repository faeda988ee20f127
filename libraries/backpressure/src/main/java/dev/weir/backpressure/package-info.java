/**
 * How a sink that holds records until its server accepts them keeps Connect's offsets right and its
 * memory bounded.
 */
@NullMarked
package dev.weir.backpressure;

import org.jspecify.annotations.NullMarked;
