/**
 * What becomes of a received message: it is kept hidden until Kafka has its rows, and then deleted,
 * or else handed back.
 */
@NullMarked
package dev.weir.sqs.acknowledge;

import org.jspecify.annotations.NullMarked;
