package dev.weir.rows.read;

import dev.weir.rows.Column;
import dev.weir.rows.ColumnType;
import dev.weir.rows.ColumnType.Plain;
import dev.weir.rows.DecodeException;

/**
 * How strictly the fields of a message are read.
 *
 * @param nullsInvalid whether a value that is not of its type becomes null, where null is allowed
 */
public record ParseRules(ParseStyle style, boolean nullsInvalid, ValueSpellings spellings) {
  public static final ParseRules EXACT = new ParseRules(ParseStyle.WEIR, false, ValueSpellings.ANY);

  /** Whose results to give where the engines differ. */
  public enum ParseStyle {
    WEIR,
    FLINK,
    SEATUNNEL
  }

  /** The other engines match names exactly, and do not check that a message fits its schema. */
  public boolean followsOtherEngine() {
    return style != ParseStyle.WEIR;
  }

  /** The same rules for values that must not become null, such as those of a key. */
  public ParseRules rejectingInvalid() {
    return new ParseRules(style, false, spellings);
  }

  /** The same rules for values that are not a part of the message. */
  public ParseRules withAnySpelling() {
    return new ParseRules(style, nullsInvalid, ValueSpellings.ANY);
  }

  /** Adds the other engine's conversions to the exact reader of a scalar type. */
  ValueReader scalar(ColumnType type, ValueReader exact) {
    if (!followsOtherEngine()) {
      return exact;
    } else if (type == Plain.BOOLEAN) {
      return text -> Boolean.parseBoolean(text.strip());
    } else if (type == Plain.INT || type == Plain.BIGINT) {
      return RoundingNumberReader.ofInteger(type, exact);
    }
    return style == ParseStyle.FLINK && type instanceof ColumnType.Decimal decimal
        ? RoundingNumberReader.ofDecimal(decimal, exact)
        : exact;
  }

  /**
   * The nanoseconds of a time that its type keeps. SeaTunnel keeps nine digits. That cannot be the
   * default, because nanoseconds do not reach dates such as 9999-12-31.
   */
  int fraction(int nanos, ColumnType.Temporal type, String text) {
    int dropped = nanos % EpochTimeParser.NANOS_BY_PRECISION[type.precision()];
    if (dropped != 0 && style == ParseStyle.SEATUNNEL && type.declaredPrecision().isEmpty()) {
      String advice =
          ": it has more than 6 fraction digits; declare \"%s(9)\" to keep them, or \"%1$s(6)\" to"
              + " drop them";
      throw DecodeException.invalidValue(type, text, advice.formatted(type));
    }
    return nanos - dropped;
  }

  public ValueReader field(Column column, ValueReader reader) {
    return column.required() ? reader : nullable(reader);
  }

  ValueReader nullable(ValueReader reader) {
    return nullsInvalid ? new InvalidAsNullReader(reader) : reader;
  }
}
