/**
 * The HTTP gateway. A request is taken in by {@code serve}, made into rows by {@code read}, and
 * brought to Kafka by {@code relay}, through the {@code spool} while Kafka is away.
 */
@NullMarked
package dev.weir.http;

import org.jspecify.annotations.NullMarked;
