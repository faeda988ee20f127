package dev.weir.mysql.debezium;

import io.debezium.spi.converter.CustomConverter;
import io.debezium.spi.converter.RelationalColumn;
import io.debezium.time.MicroTimestamp;
import io.debezium.time.ZonedTimestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Year;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Properties;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Reads the types that Debezium bends under any options. It turns a zero date into 1970 or the
 * column's default, the year 0000 into 1900, and a {@code BOOLEAN} of 2 into true.
 */
public final class ExactValues implements CustomConverter<SchemaBuilder, RelationalColumn> {
  private static final int ZERO_YEAR_IN_THE_BINLOG = 1900;

  @Override
  public void configure(Properties options) {}

  /** A converter is given the column's default too, in Debezium's own form, and makes that null. */
  @Override
  public void converterFor(
      RelationalColumn column, ConverterRegistration<SchemaBuilder> registration) {
    switch (column.typeName().toUpperCase(Locale.ROOT)) {
      case "DATE" ->
          registration.register(io.debezium.time.Date.builder().optional(), ExactValues::day);
      case "DATETIME" -> {
        boolean micro = column.length().orElse(0) > 3;
        registration.register(
            (micro ? MicroTimestamp.builder() : io.debezium.time.Timestamp.builder()).optional(),
            value -> wallClock(value, micro ? 1_000_000 : 1000));
      }
      case "TIMESTAMP" ->
          registration.register(ZonedTimestamp.builder().optional(), ExactValues::instant);
      case "YEAR" -> registration.register(SchemaBuilder.int32().optional(), ExactValues::year);
      case "BOOL", "BOOLEAN" ->
          registration.register(
              SchemaBuilder.int16().optional(),
              value -> value instanceof Number number ? number.shortValue() : null);
      default -> {}
    }
  }

  private static @Nullable Integer day(@Nullable Object value) {
    Object date = value instanceof java.sql.Date old ? old.toLocalDate() : value;
    return date instanceof LocalDate day ? (int) day.toEpochDay() : null;
  }

  private static @Nullable Long wallClock(@Nullable Object value, long perSecond) {
    Object time = value instanceof java.sql.Timestamp old ? old.toLocalDateTime() : value;
    return time instanceof LocalDateTime clock
        ? clock.toEpochSecond(ZoneOffset.UTC) * perSecond
            + clock.get(ChronoField.NANO_OF_SECOND) / (1_000_000_000 / perSecond)
        : null;
  }

  private static @Nullable String instant(@Nullable Object value) {
    Object time =
        value instanceof java.sql.Timestamp old ? old.toInstant().atZone(ZoneOffset.UTC) : value;
    return time instanceof ZonedDateTime zoned ? zoned.toInstant().toString() : null;
  }

  private static @Nullable Integer year(@Nullable Object value) {
    if (value instanceof Year year) {
      return year.getValue() == ZERO_YEAR_IN_THE_BINLOG ? 0 : year.getValue();
    }
    return value instanceof Number number ? number.intValue() : null;
  }
}
