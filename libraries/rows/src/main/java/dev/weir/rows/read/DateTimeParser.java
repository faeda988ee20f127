package dev.weir.rows.read;

import dev.weir.rows.ColumnType;
import dev.weir.rows.ColumnType.Plain;
import dev.weir.rows.ColumnType.Temporal;
import dev.weir.rows.DecodeException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses dates and times. Only unambiguous forms are accepted without a format option. */
final class DateTimeParser {
  private static final String DATE =
      "(\\d{4})(?:[-/.年](\\d{1,2})[-/.月](\\d{1,2})日?|(\\d\\d)(\\d\\d))";
  private static final String TIME =
      "(\\d{1,2})[:时](\\d{1,2})(?:[:分](?:(\\d{1,2})(?:[.,](\\d{1,30}))?秒?)?)?\\h*([AP]M)?";
  private static final String OFFSET = "\\h*(Z|UTC|GMT|(?:UTC|GMT)?[-+]\\d\\d?(?::?\\d\\d){0,2})?";
  private static final Pattern TIME_ONLY = Pattern.compile(TIME, Pattern.CASE_INSENSITIVE);
  private static final Pattern TIMESTAMP =
      Pattern.compile(
          DATE + "(?:(?:T|\\h+|(?<=日))" + TIME + OFFSET + ")?", Pattern.CASE_INSENSITIVE);
  private static final Pattern COMPACT =
      Pattern.compile("(\\d{8})T?(\\d\\d)(\\d\\d)(\\d\\d(?:\\.\\d+)?(?:Z|[-+].+)?)");
  private static final Pattern YEAR_LAST =
      Pattern.compile("\\d{1,2}[-/.]\\d{1,2}[-/.]\\d{2,4}\\b.*");
  private static final int TIME_GROUP = 6;
  private static final int OFFSET_GROUP = 11;

  /** A local date and time, with its zone if the text had one. */
  record ParsedDateTime(LocalDateTime local, @Nullable ZoneId zone) {}

  private DateTimeParser() {}

  static @Nullable LocalDate parseDate(String text, TimeParsingOptions timeOptions) {
    ParsedDateTime parsed = parse(text, Plain.DATE, timeOptions.dateFormat(), "date.format");
    if (parsed != null && !parsed.local().toLocalTime().equals(LocalTime.MIDNIGHT)) {
      throw DecodeException.invalidValue(
          Plain.DATE, text, ": it has a time of day; declare it timestamp");
    }
    return parsed == null ? null : parsed.local().toLocalDate();
  }

  static LocalTime parseTime(String text, Temporal type, ParseRules rules) {
    Matcher parts = TIME_ONLY.matcher(text);
    if (!parts.matches()) {
      throw DecodeException.invalidValue(type, text, "; write it as 10:00:00");
    }
    try {
      LocalTime time = timeOfDay(parts, 1);
      return time.withNano(rules.fraction(time.get(ChronoField.NANO_OF_SECOND), type, text));
    } catch (DateTimeException e) {
      throw DecodeException.invalidValue(type, text, ": it is outside a day");
    }
  }

  /** Reads a date with an optional time and offset. MySQL's zero dates give null. */
  static @Nullable ParsedDateTime parse(
      String text, ColumnType type, Optional<DateTimeFormatter> format, String option) {
    ParsedDateTime parsed = format.isPresent() ? tryParse(text, format.get()) : null;

    parsed = parsed != null ? parsed : IsoTimestampParser.tryParse(text);
    return parsed != null ? parsed : parseYearFirst(text, type, format.isPresent(), option);
  }

  private static @Nullable ParsedDateTime parseYearFirst(
      String text, ColumnType type, boolean hasFormat, String option) {
    Matcher parts = TIMESTAMP.matcher(text);
    if (!parts.matches()
        && !parts.reset(COMPACT.matcher(text).replaceFirst("$1T$2:$3:$4")).matches()) {
      throw DecodeException.invalidValue(type, text, advice(text, hasFormat, option));
    }
    int monthGroup = parts.group(2) != null ? 2 : 4;
    int month = intGroup(parts, monthGroup);
    int day = intGroup(parts, monthGroup + 1);
    if (intGroup(parts, 1) == 0 && month == 0 && day == 0) {
      return null;
    }
    try {
      LocalTime time =
          parts.group(TIME_GROUP) == null ? LocalTime.MIDNIGHT : timeOfDay(parts, TIME_GROUP);
      String offset = parts.group(OFFSET_GROUP);
      return new ParsedDateTime(
          LocalDate.of(intGroup(parts, 1), month, day).atTime(time),
          offset == null ? null : ZoneId.of(offset.toUpperCase(Locale.ROOT)));
    } catch (DateTimeException e) {
      throw DecodeException.invalidValue(type, text, ": " + e.getMessage());
    }
  }

  private static String advice(String text, boolean hasFormat, String option) {
    if (hasFormat) {
      return ": it matches neither " + option + " nor a year-first date";
    }
    return YEAR_LAST.matcher(text).matches()
        ? ": the order of day and month is ambiguous; set " + option + ", as in dd/MM/yyyy"
        : "; write the year first, or set " + option;
  }

  private static @Nullable ParsedDateTime tryParse(String text, DateTimeFormatter format) {
    try {
      TemporalAccessor parsed = format.parse(text);
      // A time that does not resolve, such as hh without AM or PM, must not become midnight.
      boolean hasTime =
          parsed.isSupported(ChronoField.HOUR_OF_DAY)
              || parsed.isSupported(ChronoField.HOUR_OF_AMPM)
              || parsed.isSupported(ChronoField.MINUTE_OF_HOUR);
      return new ParsedDateTime(
          LocalDate.from(parsed).atTime(hasTime ? LocalTime.from(parsed) : LocalTime.MIDNIGHT),
          parsed.query(TemporalQueries.zone()));
    } catch (DateTimeException e) {
      return null;
    }
  }

  private static LocalTime timeOfDay(Matcher parts, int firstGroup) {
    int hour = intGroup(parts, firstGroup);
    String amPm = parts.group(firstGroup + 4);
    if (amPm != null) {
      hour =
          ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12
              + (amPm.equalsIgnoreCase("PM") ? 12 : 0);
    }
    String fraction = parts.group(firstGroup + 3);
    int nanos = fraction == null ? 0 : Integer.parseInt(fraction + "00000000", 0, 9, 10);
    return LocalTime.of(
        hour, intGroup(parts, firstGroup + 1), intGroup(parts, firstGroup + 2), nanos);
  }

  private static int intGroup(Matcher parts, int group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
