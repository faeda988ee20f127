/**
 * The SQS connectors. The source's task wires {@code receive}, which turns messages into records,
 * to {@code acknowledge}, which decides when each may be deleted.
 */
@NullMarked
package dev.weir.sqs;

import org.jspecify.annotations.NullMarked;
