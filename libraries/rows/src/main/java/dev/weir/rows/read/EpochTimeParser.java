package dev.weir.rows.read;

import dev.weir.rows.ColumnType;
import dev.weir.rows.DecodeException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Parses timestamps that are numbers since 1970. */
final class EpochTimeParser {
  private static final BigDecimal FROM_1990 = BigDecimal.valueOf(631_152_000L);
  private static final BigDecimal UNTIL_2101 = BigDecimal.valueOf(4_133_980_800L);
  private static final BigDecimal FROM_YEAR_0 = BigDecimal.valueOf(-62_167_219_200L);
  private static final BigDecimal UNTIL_10000 = BigDecimal.valueOf(253_402_300_800L);
  private static final List<ChronoUnit> UNITS =
      List.of(ChronoUnit.SECONDS, ChronoUnit.MILLIS, ChronoUnit.MICROS, ChronoUnit.NANOS);
  static final int[] NANOS_BY_PRECISION = {
    1_000_000_000, 100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1_000, 100, 10, 1
  };

  private EpochTimeParser() {}

  /** With no unit, the number must be 0, or fall from 1990 to 2100 in some unit. */
  static Instant parse(String text, Optional<ChronoUnit> unit, ColumnType type) {
    BigDecimal count = NumberParser.parse(text, type);
    if (count.signum() == 0) {
      return Instant.EPOCH;
    }
    if (Math.abs(NumberParser.integerDigits(count)) < 30) {
      for (ChronoUnit candidate : unit.map(List::of).orElse(UNITS)) {
        BigDecimal seconds = count.movePointLeft(3 * UNITS.indexOf(candidate));
        if (unit.isPresent()
            ? isInRange(seconds, FROM_YEAR_0, UNTIL_10000)
            : isInRange(seconds, FROM_1990, UNTIL_2101)) {
          BigDecimal wholeSeconds = seconds.setScale(0, RoundingMode.FLOOR);
          return Instant.ofEpochSecond(
              wholeSeconds.longValue(),
              seconds.subtract(wholeSeconds).movePointRight(9).longValue());
        }
      }
    }
    String reason =
        unit.isEmpty()
            ? "no unit puts it between 1990 and 2100"
            : "counted in %s it falls outside the years 0 to 9999"
                .formatted(unit.get().name().toLowerCase(Locale.ROOT));
    throw DecodeException.invalidValue(type, text, ": " + reason + "; set epoch.unit");
  }

  private static boolean isInRange(BigDecimal seconds, BigDecimal from, BigDecimal until) {
    return seconds.compareTo(from) >= 0 && seconds.compareTo(until) < 0;
  }
}
