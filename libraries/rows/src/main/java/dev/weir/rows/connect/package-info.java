/**
 * Rows as Kafka Connect data, and any Connect data as Weir's JSON. Only the names of Debezium's
 * types are used, which the compiler inlines, so its jar is not needed at run time.
 */
@NullMarked
package dev.weir.rows.connect;

import org.jspecify.annotations.NullMarked;
