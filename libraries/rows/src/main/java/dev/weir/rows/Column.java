package dev.weir.rows;

import java.util.regex.Pattern;

/** One column of a row. Its {@code toString} is its spelling in a schema. */
public record Column(String name, ColumnType type, boolean required) {
  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  public Column(String name, ColumnType type) {
    this(name, type, false);
  }

  /** A name as a schema or an expression spells it. */
  public static String quote(String name) {
    return PLAIN_NAME.matcher(name).matches() ? name : '`' + name.replace("`", "``") + '`';
  }

  @Override
  public String toString() {
    return quote(name) + " " + type + (required ? " not null" : "");
  }
}
