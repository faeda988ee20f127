/**
 * MySQL tables as streams of rows. Debezium reads the server; these classes set it up, and turn its
 * events into rows.
 */
@NullMarked
package dev.weir.mysql;

import org.jspecify.annotations.NullMarked;
