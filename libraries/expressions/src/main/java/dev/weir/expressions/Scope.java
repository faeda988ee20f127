package dev.weir.expressions;

/** The columns that an expression can see. */
public interface Scope {
  /** The value of a column. An unknown one is an {@link IllegalArgumentException}. */
  Expression resolve(ColumnName column);
}
