/** One binlog, shared out to many streams, and the snapshots that run beside it. */
@NullMarked
package dev.weir.mysql.capture;

import org.jspecify.annotations.NullMarked;
