package dev.weir.rows;

/** What a row of a change stream does. */
public enum Op {
  INSERT("+I"),
  UPDATE_BEFORE("-U"),
  UPDATE_AFTER("+U"),
  DELETE("-D");

  private final String code;

  Op(String code) {
    this.code = code;
  }

  /** The operation that a {@code weir.op} header names. */
  public static Op ofCode(String code) {
    for (Op op : values()) {
      if (op.code.equals(code)) {
        return op;
      }
    }
    throw new UnreadableException(
        RowHeaders.OP + " is " + UnreadableException.quote(code) + ", not +I, -U, +U or -D");
  }

  public String code() {
    return code;
  }

  /** Whether the row is one that no longer holds. */
  public boolean retracts() {
    return this == UPDATE_BEFORE || this == DELETE;
  }
}
