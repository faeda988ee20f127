/**
 * What a join's options compile into: how each side is read, where its windows lie, and how a
 * joined row is written. Nothing here knows Kafka Streams.
 */
@NullMarked
package dev.weir.join.plan;

import org.jspecify.annotations.NullMarked;
