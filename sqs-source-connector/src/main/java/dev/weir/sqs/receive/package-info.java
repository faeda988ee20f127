/**
 * Receives from a queue on several threads, hands the records to the task, and knows when it has
 * caught up or finished.
 */
@NullMarked
package dev.weir.sqs.receive;

import org.jspecify.annotations.NullMarked;
