package dev.weir.mysql.row;

import dev.weir.rows.UnreadableException;
import org.jspecify.annotations.Nullable;

/** What a stream makes of a date such as 1984-00-00, which MySQL holds and no date type does. */
public enum InvalidDates {
  FAIL,
  NULL,
  TEXT;

  public static final String OPTION = "invalid.dates";

  @Nullable String resolve(DateText.InvalidDate date, String column) {
    return switch (this) {
      case NULL -> null;
      case TEXT -> date.text();
      case FAIL ->
          throw new UnreadableException(
                  UnreadableException.quote(date.text())
                      + " is no date of the calendar; set "
                      + OPTION
                      + " to null or text")
              .within(column);
    };
  }
}
