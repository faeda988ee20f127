/**
 * What is asked of MySQL itself: whether it can be captured, its tables, and where its binlog
 * stands.
 */
@NullMarked
package dev.weir.mysql.server;

import org.jspecify.annotations.NullMarked;
