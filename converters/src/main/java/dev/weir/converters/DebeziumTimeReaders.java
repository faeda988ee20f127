package dev.weir.converters;

import com.fasterxml.jackson.core.JsonParser;
import dev.weir.rows.ColumnType;
import dev.weir.rows.ColumnType.Plain;
import dev.weir.rows.ColumnType.Temporal;
import dev.weir.rows.DecodeException;
import dev.weir.rows.read.ValueReader;
import java.io.IOException;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads Debezium's dates and times: epoch numbers, ISO text that ends in Z, and infinities. */
final class DebeziumTimeReaders {
  private static final String INFINITY = "infinity";
  private static final String MINUS_INFINITY = "-infinity";

  /** What PostgreSQL's infinities become in each {@code time.precision.mode}. */
  private static final Set<String> MAX_TIMESTAMPS =
      Set.of(INFINITY, "9223372036825200000", "9223372036854775807", "+292278994-08-16T23:00:00Z");

  private static final Set<String> MIN_TIMESTAMPS =
      Set.of(
          MINUS_INFINITY,
          "-9223372036832400000",
          "-9223372036854775808",
          "-292275055-05-16T23:00:00Z");

  /** Some releases have put the infinite date in the year -5877611, a day before its opposite. */
  private static final Set<String> MAX_DATES =
      Set.of(INFINITY, "2146033979", "+5877611-06-21Z", "-2147472692", "-5877611-06-21Z");

  private static final Set<String> MIN_DATES =
      Set.of(MINUS_INFINITY, "-2147472691", "-5877611-06-22Z");

  private static final long MIN_EPOCH_DAY = LocalDate.of(0, 1, 1).toEpochDay();
  private static final long MAX_EPOCH_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
  private static final long MILLIS_PER_DAY = 86_400_000;
  private static final long FROM_1990 = 631_152_000L;
  private static final long UNTIL_2101 = 4_133_980_800L;

  /** More days than there are from 1970 to 2200. */
  private static final long MAX_PLAUSIBLE_DAYS = 100_000;

  private DebeziumTimeReaders() {}

  /** {@code infinity} or {@code -infinity} if the value represents that, and else null. */
  static @Nullable String infinity(ColumnType type, String text) {
    boolean isDate = type == Plain.DATE;
    if ((isDate ? MAX_DATES : MAX_TIMESTAMPS).contains(text)) {
      return INFINITY;
    }
    return (isDate ? MIN_DATES : MIN_TIMESTAMPS).contains(text) ? MINUS_INFINITY : null;
  }

  /** No date or timestamp holds an infinite time. It is text if {@code asText}, or an error. */
  static ValueReader withInfinities(ColumnType type, ValueReader finite, boolean asText) {
    if (type != Plain.DATE && !type.isTimestamp()) {
      return finite;
    }
    return new ValueReader() {
      @Override
      public @Nullable Object parse(String text) {
        String infinity = infinity(type, text);
        if (infinity != null && !asText) {
          throw DecodeException.invalidValue(
              type,
              infinity,
              "; declare the column string, or set invalid.values to set_null to write null");
        }
        return infinity == null ? finite.parse(text) : infinity;
      }

      @Override
      public @Nullable Object read(JsonParser parser) throws IOException {
        return infinity(type, parser.getText()) == null
            ? finite.read(parser)
            : parse(parser.getText());
      }
    };
  }

  /** Removes the Z that {@code time.precision.mode=isostring} adds to a local time. */
  static String withoutZ(String text) {
    return text.endsWith("Z") ? text.substring(0, text.length() - 1) : text;
  }

  static LocalDate parseEpochDay(String number) {
    long day = DebeziumValueReaders.parseLong(number);
    if (day < MIN_EPOCH_DAY || day > MAX_EPOCH_DAY) {
      throw DecodeException.invalidValue(
          Plain.DATE, number, ": as days since 1970 it falls outside the years 0 to 9999");
    }
    return LocalDate.ofEpochDay(day);
  }

  /** With no declared precision, a count must be too large to be the milliseconds of a day. */
  static long parseTimeOfDay(String number, Temporal type) {
    long count = DebeziumValueReaders.parseLong(number);
    if (type.declaredPrecision().isEmpty() && count > 0 && count < MILLIS_PER_DAY) {
      throw DecodeException.invalidValue(
          type,
          number,
          ": its unit is unknown; declare time(6) for microseconds, which MySQL's connector sends,"
              + " or time(3) for milliseconds");
    }
    return count;
  }

  /** Infers a timestamp's unit, when neither a schema nor {@code epoch.unit} gives it. */
  static ChronoUnit inferUnit(String number, Temporal type) {
    long count = DebeziumValueReaders.parseLong(number);
    if (type.declaredPrecision().isEmpty()) {
      for (ChronoUnit unit : List.of(ChronoUnit.MILLIS, ChronoUnit.MICROS, ChronoUnit.NANOS)) {
        long seconds = count / perSecond(unit);
        if (count == 0 || (seconds >= FROM_1990 && seconds < UNTIL_2101)) {
          return unit;
        }
      }
      throw wrongUnit(type, number, "in none of Debezium's units it falls between 1990 and 2100");
    }
    // A count in the next larger unit lands in the first weeks of 1970. So does a count of days.
    long minPlausible =
        type.unit() == ChronoUnit.MILLIS
            ? MAX_PLAUSIBLE_DAYS
            : UNTIL_2101 * perSecond(type.unit()) / 1000;
    // -1, 0 and 1 are common marker values, as is MySQL's first TIMESTAMP, which is one second.
    boolean isMarker = (count >= -1 && count <= 1) || count == perSecond(type.unit());
    if (!isMarker && count > -minPlausible && count < minPlausible) {
      String unit = type.unit().name().toLowerCase(Locale.ROOT);
      throw wrongUnit(type, number, "in " + unit + " it falls within weeks of 1970-01-01");
    }
    return type.unit();
  }

  private static long perSecond(ChronoUnit unit) {
    return 1_000_000_000L / unit.getDuration().toNanos();
  }

  private static DecodeException wrongUnit(Temporal type, String number, String reason) {
    String advice = "; declare the source column's precision, or set " + FormatConfig.EPOCH_UNIT;
    return DecodeException.invalidValue(type, number, ": " + reason + advice);
  }
}
