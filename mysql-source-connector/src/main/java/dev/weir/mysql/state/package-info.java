/**
 * What a reader remembers beside its offset: which tables it has copied, and the columns that they
 * have had.
 */
@NullMarked
package dev.weir.mysql.state;

import org.jspecify.annotations.NullMarked;
