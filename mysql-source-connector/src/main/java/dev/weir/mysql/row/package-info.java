/**
 * Debezium's change events as typed rows. Only the names of its types are used, so any copy of it
 * may have made them.
 */
@NullMarked
package dev.weir.mysql.row;

import org.jspecify.annotations.NullMarked;
