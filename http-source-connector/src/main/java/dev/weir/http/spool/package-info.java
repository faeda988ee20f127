/** A bounded queue of rows on disk, which outlasts a crash. */
@NullMarked
package dev.weir.http.spool;

import org.jspecify.annotations.NullMarked;
