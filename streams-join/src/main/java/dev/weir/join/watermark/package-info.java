/**
 * When a side has passed a point in event time. The rule has no client, thread or clock of its own.
 */
@NullMarked
package dev.weir.join.watermark;

import org.jspecify.annotations.NullMarked;
