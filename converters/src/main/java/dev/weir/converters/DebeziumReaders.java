package dev.weir.converters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.weir.converters.FormatConfig.DecimalEncoding;
import dev.weir.rows.ColumnType;
import dev.weir.rows.ColumnType.Temporal;
import dev.weir.rows.Json;
import dev.weir.rows.UnreadableException;
import dev.weir.rows.connect.LogicalTypes;
import dev.weir.rows.read.ReadRules;
import dev.weir.rows.read.ValueReader;
import dev.weir.rows.read.ValueReaders;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Debezium's spellings of values, where no embedded schema says what they mean. */
final class DebeziumReaders extends ValueReaders {
  private static final ValueReader COUNT =
      new ValueReaders(ReadRules.DEFAULT).of(ColumnType.Plain.BIGINT);
  private static final long FIRST_DAY = LocalDate.of(0, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  private final Optional<DecimalEncoding> encoding;

  DebeziumReaders(ReadRules rules, Optional<DecimalEncoding> encoding) {
    super(rules);
    this.encoding = encoding;
  }

  /** A reader that lets {@code number} turn a JSON number into text for {@code plain}. */
  static ValueReader counting(ValueReader plain, Function<String, Object> number) {
    return new ValueReader() {
      @Override
      public @Nullable Object parse(String text) {
        return plain.parse(text);
      }

      @Override
      public @Nullable Object read(JsonParser parser) throws IOException {
        return parser.currentToken().isNumeric()
            ? plain.parse(Json.plainText(number.apply(parser.getText())))
            : plain.read(parser);
      }
    };
  }

  static long count(String number) {
    return (Long) requireNonNull(COUNT.parse(number));
  }

  @Override
  protected ValueReader scalar(ColumnType type) {
    ValueReader plain = super.scalar(type);
    if (type instanceof ColumnType.Decimal decimal) {
      return new DebeziumDecimal(plain, decimal.scale(), encoding);
    } else if (type == ColumnType.Plain.DATE) {
      return counting(plain, DebeziumReaders::day);
    } else if (type instanceof Temporal time && time.kind() == Temporal.Kind.TIME) {
      LongFunction<Object> timeOfDay = LogicalTypes.time(time.precision()).value();
      return counting(plain, number -> timeOfDay.apply(count(number)));
    } else if (type instanceof Temporal stamp) {
      // Debezium counts a wall clock as if it were UTC, so no zone applies to the number itself.
      Optional<ChronoUnit> unit =
          rules()
              .epochUnit()
              .or(() -> stamp.written().isPresent() ? Optional.of(stamp.unit()) : Optional.empty());
      ValueReader wallClock =
          new ValueReaders(new ReadRules(ZoneOffset.UTC, Optional.empty(), Optional.empty(), unit))
              .of(new Temporal(Temporal.Kind.TIMESTAMP, stamp.written()));
      return counting(
          plain,
          number ->
              new JsonSpan(number.getBytes(UTF_8), 0, number.length(), JsonToken.VALUE_NUMBER_INT)
                  .read(parser -> requireNonNull(wallClock.read(parser))));
    }
    return plain;
  }

  private static Object day(String number) {
    long day = count(number);
    if (day < FIRST_DAY || day > LAST_DAY) {
      throw UnreadableException.notA(
          ColumnType.Plain.DATE,
          number,
          ": as days since 1970 it falls outside the years 0 to 9999");
    }
    return LocalDate.ofEpochDay(day);
  }
}
