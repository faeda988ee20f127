/**
 * What both the Iceberg sink and the command must know: the options, the columns and partitions
 * that a table can have, and the control topic. It needs no jar of Iceberg's, which the command
 * lacks.
 */
@NullMarked
package dev.weir.iceberg.options;

import org.jspecify.annotations.NullMarked;
