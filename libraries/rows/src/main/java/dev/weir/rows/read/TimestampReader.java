package dev.weir.rows.read;

import static dev.weir.rows.DecodeException.invalidValue;
import static java.time.ZoneOffset.UTC;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import dev.weir.rows.ColumnType.Temporal;
import dev.weir.rows.ColumnType.Temporal.TimeKind;
import dev.weir.rows.Json;
import dev.weir.rows.read.DateTimeParser.ParsedDateTime;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** Reads {@code timestamp} as a {@code LocalDateTime} and {@code timestamp_tz} as an instant. */
record TimestampReader(Temporal type, TimeParsingOptions timeOptions, ParseRules rules)
    implements ValueReader {
  /** The years that 64 bits of nanoseconds span, which is what Connect and Parquet store. */
  private static final int MIN_NANO_YEAR = 1678;

  private static final int MAX_NANO_YEAR = 2261;

  @Override
  public @Nullable Object read(JsonParser parser) throws IOException {
    return parser.currentToken().isNumeric()
        ? fromEpoch(parser.getText())
        : parse(Json.textAt(parser));
  }

  @Override
  public @Nullable Object parse(String raw) {
    String text = raw.strip();
    if (text.isEmpty()) {
      return null;
    } else if (isEpochNumber(text)) {
      return fromEpoch(text);
    }
    ParsedDateTime parsed =
        DateTimeParser.parse(text, type, timeOptions.timestampFormat(), "timestamp.format");
    if (parsed == null) {
      return null;
    } else if (parsed.zone() == null && type.kind() == TimeKind.TIMESTAMP) {
      return checkAndTruncate(parsed.local(), text);
    }
    ZoneId zone = requireNonNullElse(parsed.zone(), timeOptions.zone());
    return fromInstant(parsed.local().atZone(zone).toInstant(), text);
  }

  /** Text of digits is an epoch number, unless it can be a compact date or the user's format. */
  private boolean isEpochNumber(String text) {
    if (text.indexOf(':') >= 0 || !NumberParser.isNumber(text)) {
      return false;
    } else if (timeOptions.epochUnit().isPresent()) {
      return true;
    }
    int point = text.indexOf('.');
    int digits = point < 0 ? text.length() : point;
    return timeOptions.timestampFormat().isEmpty() && digits != 8 && digits != 14;
  }

  private Object fromEpoch(String text) {
    return fromInstant(EpochTimeParser.parse(text, timeOptions.epochUnit(), type), text);
  }

  private Object fromInstant(Instant instant, String text) {
    return type.kind() == TimeKind.TIMESTAMP
        ? checkAndTruncate(LocalDateTime.ofInstant(instant, timeOptions.zone()), text)
        : checkAndTruncate(LocalDateTime.ofInstant(instant, UTC), text).toInstant(UTC);
  }

  @SuppressWarnings("JavaLocalDateTimeGetNano") // The fraction of the second is meant.
  private LocalDateTime checkAndTruncate(LocalDateTime time, String text) {
    int year = time.getYear();
    if (year < 0 || year > 9999) {
      throw invalidValue(type, text, ": it falls outside the years 0 to 9999");
    } else if (type.precision() > 6 && (year < MIN_NANO_YEAR || year > MAX_NANO_YEAR)) {
      String advice = ": nanoseconds span only the years %d to %d; declare 6 digits";
      throw invalidValue(type, text, advice.formatted(MIN_NANO_YEAR, MAX_NANO_YEAR));
    }
    return time.withNano(rules.fraction(time.getNano(), type, text));
  }
}
