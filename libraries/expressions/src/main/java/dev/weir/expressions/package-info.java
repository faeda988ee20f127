/**
 * SQL expressions with three-valued logic. JSqlParser reads the text; this package checks the types
 * once and compiles the tree into functions over a row's values.
 */
@NullMarked
package dev.weir.expressions;

import org.jspecify.annotations.NullMarked;
