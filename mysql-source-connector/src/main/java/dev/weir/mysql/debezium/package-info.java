/** Debezium's task, set so that no value is bent, and run inside Weir's. */
@NullMarked
package dev.weir.mysql.debezium;

import org.jspecify.annotations.NullMarked;
