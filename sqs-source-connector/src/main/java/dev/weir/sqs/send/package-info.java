/** Sends records to a queue in batches, and keeps each FIFO group in order through every retry. */
@NullMarked
package dev.weir.sqs.send;

import org.jspecify.annotations.NullMarked;
