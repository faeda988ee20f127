/** What Kafka holds of a pipeline, read in an order that lets no running step look at fault. */
@NullMarked
package dev.weir.audit.evidence;

import org.jspecify.annotations.NullMarked;
