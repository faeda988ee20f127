package dev.weir.expressions;

import static dev.weir.rows.ColumnType.Plain.BIGINT;
import static dev.weir.rows.ColumnType.Plain.DOUBLE;
import static dev.weir.rows.ColumnType.Plain.INT;

import dev.weir.rows.ColumnType;
import dev.weir.rows.DecodeException;
import dev.weir.rows.read.TimeParsingOptions;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A compiled expression. Only {@code NULL} has no type. A constant reads no column. */
public record SqlExpression(@Nullable ColumnType type, boolean constant, Evaluator evaluator) {
  static final SqlExpression NULL = literal(null, null);

  /** Computes a value from a row, or throws a {@link DecodeException}. */
  public interface Evaluator {
    @Nullable Object evaluate(@Nullable Object[] row);
  }

  /** Copies a value, in a form that lets a plan's reader see where from. */
  public record SlotCopy(int slot) implements Evaluator {
    @Override
    public @Nullable Object evaluate(@Nullable Object[] row) {
      return row[slot];
    }
  }

  /** The value in one slot of the row. */
  public static SqlExpression slot(int slot, ColumnType type) {
    return new SqlExpression(type, false, new SlotCopy(slot));
  }

  /** The first of the values that is not null, with the type that a join gives it. */
  public static SqlExpression coalesce(List<SqlExpression> values) {
    return SqlFunctions.compile(
        new SqlCall("COALESCE", values, TimeParsingOptions.DEFAULT, SqlDialect.TRANSFORM));
  }

  /** A constant, whose value has the class that {@link ColumnType} names. */
  public static SqlExpression literal(@Nullable ColumnType type, @Nullable Object value) {
    return new SqlExpression(type, true, row -> value);
  }

  /** A numeric literal of a query. */
  public static SqlExpression number(String text) {
    return number(text, SqlDialect.QUERY);
  }

  static SqlExpression number(String text, SqlDialect dialect) {
    if (text.toLowerCase(Locale.ROOT).contains("e")) {
      return literal(DOUBLE, Double.valueOf(text));
    }
    BigDecimal number = new BigDecimal(text);
    int bits = number.unscaledValue().bitLength();
    if (number.scale() == 0 && bits < Long.SIZE) {
      return literal(bits < Integer.SIZE ? INT : BIGINT, number.longValueExact());
    }
    // Flink counts the zero of 0.5 as a digit.
    int minDigits = dialect == SqlDialect.QUERY && !text.matches("-?\\..*") ? 1 : 0;
    return literal(
        TypeCoercion.decimal(
            Math.max(minDigits, number.precision() - number.scale()), number.scale()),
        number);
  }

  static SqlExpression of(
      List<SqlExpression> operands, @Nullable ColumnType type, Evaluator evaluator) {
    return new SqlExpression(type, operands.stream().allMatch(SqlExpression::constant), evaluator);
  }

  /** A function of any number of values, which may be null. */
  static SqlExpression variadic(
      List<SqlExpression> operands,
      @Nullable ColumnType type,
      Function<@Nullable Object[], @Nullable Object> function) {
    SqlExpression[] inputs = operands.toArray(SqlExpression[]::new);
    return of(
        operands,
        type,
        row -> {
          @Nullable Object[] values = new Object[inputs.length];
          for (int i = 0; i < inputs.length; i++) {
            values[i] = inputs[i].evaluate(row);
          }
          return function.apply(values);
        });
  }

  /** A function that gives null if any operand is null. */
  static SqlExpression strict(
      List<SqlExpression> operands,
      @Nullable ColumnType type,
      Function<Object[], @Nullable Object> function) {
    SqlExpression[] inputs = operands.toArray(SqlExpression[]::new);
    return of(
        operands,
        type,
        row -> {
          Object[] values = new Object[inputs.length];
          for (int i = 0; i < inputs.length; i++) {
            Object value = inputs[i].evaluate(row);
            if (value == null) {
              return null;
            }
            values[i] = value;
          }
          return function.apply(values);
        });
  }

  public @Nullable Object evaluate(@Nullable Object[] row) {
    return evaluator.evaluate(row);
  }

  /** Whether a condition is true. Unknown is not. */
  public boolean test(@Nullable Object[] row) {
    return Boolean.TRUE.equals(evaluate(row));
  }

  /** Evaluates a constant. A failure is an error in the expression, not in a row. */
  public @Nullable Object constantValue() {
    try {
      return evaluate(new Object[0]);
    } catch (DecodeException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  /**
   * Computes a constant once. One that fails is kept, since it may be in a branch that no row
   * takes.
   */
  SqlExpression folded() {
    try {
      return constant ? literal(type, evaluate(new Object[0])) : this;
    } catch (DecodeException e) {
      return this;
    }
  }
}
