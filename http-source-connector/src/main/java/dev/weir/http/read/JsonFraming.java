package dev.weir.http.read;

import dev.weir.rows.UnreadableException;
import dev.weir.rows.scan.JsonScan;
import org.jspecify.annotations.Nullable;

/** A message is a JSON value, on however many lines, or an element of an array. */
final class JsonFraming implements Framing {
  @Override
  public @Nullable Span after(byte[] body, Span previous) {
    int end = body.length;
    int at = JsonScan.spaces(body, previous.to(), end);
    if (previous.endsInArray()) {
      if (at == end || body[at] != ']') {
        int element = JsonScan.mark(body, at, end, ',');
        return element == JsonScan.NO ? new Span(at, end, true, false) : value(body, element, true);
      }
      at = JsonScan.spaces(body, at + 1, end);
    }
    while (at < end && body[at] == '[') {
      at = JsonScan.spaces(body, at + 1, end);
      if (at == end || body[at] != ']') {
        return value(body, at, true);
      }
      at = JsonScan.spaces(body, at + 1, end);
    }
    return at == end ? null : value(body, at, false);
  }

  @Override
  public void requireWhole(byte[] body, Span last) {
    if (last.endsInArray()) {
      return;
    }
    int end = JsonScan.value(body, last.from(), body.length, 0);
    if (last.opensInArray() && (end != JsonScan.NO || last.length() == 0)) {
      throw new UnreadableException("invalid JSON: the array needs a comma or its ] here");
    } else if (end == JsonScan.NO) {
      throw JsonScan.fault(body, last.from(), body.length);
    }
  }

  private static Span value(byte[] body, int from, boolean inArray) {
    int to = Verbatim.end(body, from);
    if (to != JsonScan.NO) {
      return new Span(from, to, inArray, inArray, true);
    }
    to = JsonScan.value(body, from, body.length, 0);
    return to == JsonScan.NO
        ? new Span(from, body.length, inArray, false)
        : new Span(from, to, inArray, inArray);
  }
}
