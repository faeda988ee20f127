/**
 * From an SQS message to its records: the wrappings that real queues put around a body, its
 * attributes, and its rows.
 */
@NullMarked
package dev.weir.sqs.message;

import org.jspecify.annotations.NullMarked;
