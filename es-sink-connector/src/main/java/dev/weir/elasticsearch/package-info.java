/**
 * The Elasticsearch sink. Its task wires {@code document}, which turns a record into a bulk
 * operation, to {@code bulk}, which delivers the operations in order.
 */
@NullMarked
package dev.weir.elasticsearch;

import org.jspecify.annotations.NullMarked;
