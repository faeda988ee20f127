package dev.weir.http.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Objects;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;

/** A message is a line, and goes on over the line breaks in a quoted field. */
final class TextFraming implements Framing {
  private final byte[] delimiter;
  private final byte[] quote;

  TextFraming(CSVFormat layout) {
    delimiter = layout.getDelimiterString().getBytes(UTF_8);
    quote = Objects.toString(layout.getQuoteCharacter(), "").getBytes(UTF_8);
  }

  @Override
  public @Nullable Span after(byte[] body, Span previous) {
    int from = previous.to();
    while (from < body.length && isBreak(body[from])) {
      from++;
    }
    int at = afterQuoted(body, from);
    while (at < body.length && !isBreak(body[at])) {
      at =
          body[at] == delimiter[0] && Span.holds(body, at, delimiter)
              ? afterQuoted(body, at + delimiter.length)
              : at + 1;
    }
    return from == body.length ? null : new Span(from, at, false, false);
  }

  /** Passes the quoted part of a field, if it has one. A doubled quote only opens another. */
  private int afterQuoted(byte[] body, int field) {
    int at = field;
    while (quote.length > 0 && Span.holds(body, at, quote)) {
      at += quote.length;
      while (at < body.length && !Span.holds(body, at, quote)) {
        at++;
      }
      at = Math.min(at + quote.length, body.length);
    }
    return at;
  }

  private static boolean isBreak(byte letter) {
    return letter == '\n' || letter == '\r';
  }
}
