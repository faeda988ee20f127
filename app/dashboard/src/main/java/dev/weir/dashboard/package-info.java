/**
 * The web page and the metrics. A {@code site} is where pipelines run, {@code watch} keeps asking
 * it and Kafka, {@code view} and {@code stream} say what the page shows, and {@code web} serves it.
 */
@NullMarked
package dev.weir.dashboard;

import org.jspecify.annotations.NullMarked;
