package dev.weir.expressions;

import dev.weir.rows.ColumnType;
import dev.weir.rows.ColumnType.Plain;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Comparisons and the connectives, in which null means unknown. */
final class Logic {
  private Logic() {}

  static Expression compare(
      Expression left, Expression right, String operator, IntPredicate accepts) {
    List<Expression> operands = Types.unify(List.of(left, right), operator);
    ColumnType type = operands.get(0).type();
    if (type != null && !type.isScalar()) {
      throw new IllegalArgumentException(operator + " cannot compare " + type);
    }
    return Expression.strict(
        operands, Plain.BOOLEAN, values -> accepts.test(order(values[0], values[1])));
  }

  static Expression equal(Expression left, Expression right) {
    return compare(left, right, "=", order -> order == 0);
  }

  static Expression and(List<Expression> operands) {
    return connect(operands, false, "AND");
  }

  static Expression or(List<Expression> operands) {
    return connect(operands, true, "OR");
  }

  static Expression not(Expression operand) {
    return Expression.strict(
        List.of(Types.require(operand, Plain.BOOLEAN, "what follows NOT")),
        Plain.BOOLEAN,
        values -> !(Boolean) values[0]);
  }

  /** Whether the operand is exactly true, false or null. Never unknown. */
  static Expression is(Expression operand, @Nullable Boolean wanted) {
    Expression checked =
        wanted == null ? operand : Types.require(operand, Plain.BOOLEAN, "what stands before IS");
    return Expression.over(
        List.of(checked), Plain.BOOLEAN, row -> Objects.equals(wanted, checked.evaluate(row)));
  }

  /** The result of the first condition that holds, or else the one result more than conditions. */
  static Expression choose(List<Expression> conditions, List<Expression> results) {
    conditions.forEach(condition -> Types.require(condition, Plain.BOOLEAN, "what follows WHEN"));
    List<Expression> alike = Types.unify(results, "CASE");
    return Expression.over(
        Stream.concat(conditions.stream(), alike.stream()).toList(),
        alike.get(0).type(),
        row -> {
          int chosen = 0;
          while (chosen < conditions.size() && !conditions.get(chosen).holds(row)) {
            chosen++;
          }
          return alike.get(chosen).evaluate(row);
        });
  }

  private static Expression connect(List<Expression> operands, boolean decisive, String operator) {
    operands.forEach(operand -> Types.require(operand, Plain.BOOLEAN, "each side of " + operator));
    return Expression.over(
        operands,
        Plain.BOOLEAN,
        row -> {
          boolean unknown = false;
          for (Expression operand : operands) {
            Boolean value = (Boolean) operand.evaluate(row);
            if (value == null) {
              unknown = true;
            } else if (value == decisive) {
              return decisive;
            }
          }
          return unknown ? null : (Object) !decisive;
        });
  }

  @SuppressWarnings("unchecked") // Both values are of one scalar type, and those are comparable.
  private static int order(Object a, Object b) {
    if (a instanceof byte[] bytes) {
      return Arrays.compareUnsigned(bytes, (byte[]) b);
    } else if (a instanceof Double || a instanceof Float) {
      // Adding zero turns -0.0 into 0.0, which SQL holds equal.
      return Double.compare(((Number) a).doubleValue() + 0.0, ((Number) b).doubleValue() + 0.0);
    }
    return ((Comparable<Object>) a).compareTo(b);
  }
}
