package dev.weir.converters;

import static dev.weir.converters.DebeziumTimeReaders.withInfinities;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import dev.weir.converters.FormatConfig.DecimalEncoding;
import dev.weir.rows.ColumnType;
import dev.weir.rows.ColumnType.Temporal;
import dev.weir.rows.Json;
import dev.weir.rows.connect.ConnectLogicalTypes;
import dev.weir.rows.read.NumberParser;
import dev.weir.rows.read.ParseRules;
import dev.weir.rows.read.TimeParsingOptions;
import dev.weir.rows.read.ValueReader;
import dev.weir.rows.read.ValueReaders;
import java.io.IOException;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Readers for the values of Debezium events that have no embedded schema. */
final class DebeziumValueReaders extends ValueReaders {
  private static final ValueReader LONG_READER = ValueReaders.PLAIN.of(ColumnType.Plain.BIGINT);

  private final Optional<DecimalEncoding> encoding;

  DebeziumValueReaders(
      TimeParsingOptions timeOptions, ParseRules rules, Optional<DecimalEncoding> encoding) {
    super(timeOptions, rules);
    this.encoding = encoding;
  }

  static long parseLong(String number) {
    return (Long) requireNonNull(LONG_READER.parse(number));
  }

  @Override
  protected ValueReader scalarReader(ColumnType type) {
    ValueReader base = super.scalarReader(type);
    if (type instanceof ColumnType.Decimal decimal) {
      ValueReader reader = new DebeziumDecimalReader(base, decimal.scale(), encoding);
      return encoding.isEmpty() && rules().followsOtherEngine()
          ? preferringDigits(reader, base)
          : reader;
    } else if (type.isNumber()) {
      return new DebeziumDecimalReader(base, 0, Optional.of(DecimalEncoding.TEXT));
    } else if (type == ColumnType.Plain.DATE) {
      ValueReader iso = text -> base.parse(DebeziumTimeReaders.withoutZ(text));
      return withInfinities(type, withNumbers(iso, DebeziumTimeReaders::parseEpochDay), false);
    } else if (type instanceof Temporal time && time.kind() == Temporal.TimeKind.TIME) {
      LongFunction<Object> timeOfDay = ConnectLogicalTypes.time(time.precision()).converter();
      return withNumbers(
          text -> base.parse(DebeziumTimeReaders.withoutZ(text)),
          number -> timeOfDay.apply(DebeziumTimeReaders.parseTimeOfDay(number, time)));
    } else if (type instanceof Temporal timestamp) {
      return withInfinities(type, withNumbers(base, wallClockParser(timestamp)), false);
    }
    return base;
  }

  /** To the other engines, a string of digits is never base64. */
  private static ValueReader preferringDigits(ValueReader decimal, ValueReader digits) {
    return new ValueReader() {
      @Override
      public @Nullable Object parse(String text) {
        return (NumberParser.isNumber(text) ? digits : decimal).parse(text);
      }

      @Override
      public @Nullable Object read(JsonParser parser) throws IOException {
        return parser.currentToken().isScalarValue()
            ? parse(parser.getText())
            : decimal.read(parser);
      }
    };
  }

  /** Debezium counts a local time as if it were UTC, so no zone applies to the number. */
  private Function<String, Object> wallClockParser(Temporal type) {
    Temporal local = new Temporal(Temporal.TimeKind.TIMESTAMP, type.declaredPrecision());
    Map<ChronoUnit, ValueReader> byUnit = new EnumMap<>(ChronoUnit.class);
    for (ChronoUnit unit : EnumSet.range(ChronoUnit.NANOS, ChronoUnit.SECONDS)) {
      TimeParsingOptions options =
          new TimeParsingOptions(
              ZoneOffset.UTC, Optional.empty(), Optional.empty(), Optional.of(unit));
      byUnit.put(unit, new ValueReaders(options, rules().withAnySpelling()).of(local));
    }
    return number -> {
      ChronoUnit unit =
          timeOptions().epochUnit().orElseGet(() -> DebeziumTimeReaders.inferUnit(number, type));
      return requireNonNull(requireNonNull(byUnit.get(unit)).parse(number));
    };
  }

  /** A reader that lets {@code fromNumber} turn a JSON number into text for {@code base}. */
  private static ValueReader withNumbers(ValueReader base, Function<String, Object> fromNumber) {
    return new ValueReader() {
      @Override
      public @Nullable Object parse(String text) {
        return base.parse(text);
      }

      @Override
      public @Nullable Object read(JsonParser parser) throws IOException {
        return parser.currentToken().isNumeric()
            ? base.parse(Json.plainText(fromNumber.apply(parser.getText())))
            : base.read(parser);
      }
    };
  }
}
