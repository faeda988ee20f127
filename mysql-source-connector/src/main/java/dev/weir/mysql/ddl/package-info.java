/** Tells from a statement in the binlog which rows it changes, since MySQL logs none of them. */
@NullMarked
package dev.weir.mysql.ddl;

import org.jspecify.annotations.NullMarked;
