package dev.weir.http.read;

import dev.weir.converters.Decoder;
import dev.weir.rows.Json;
import dev.weir.rows.connect.JsonObject;
import dev.weir.rows.connect.Row;
import dev.weir.rows.scan.JsonScan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.connect.data.SchemaAndValue;

/**
 * A short cut for JSON with no schema and no key, which passes through. Objects that are spelled as
 * the decoder would spell them are taken as they are, and all else is left to it.
 *
 * <p>It checks no syntax, so it must be given only what {@link JsonFraming} has passed.
 */
record VerbatimDecoder(Decoder otherwise) implements Decoder {
  /** An object of this length cannot be past any of the parser's limits on a token. */
  private static final int LONGEST = 2000;

  @Override
  public List<Row> decode(byte[] json) {
    List<Row> rows = new ArrayList<>();
    int brackets = json[0] == '[' && json[json.length - 1] == ']' ? 1 : 0;
    for (int at = brackets; at < json.length - brackets; ) {
      if (json[at] <= ' ' || json[at] == ',') {
        at++;
        continue;
      }
      int end = json[at] == '{' ? compactEnd(json, at) : JsonScan.NO;
      if (end == JsonScan.NO || end - at > LONGEST) {
        return otherwise.decode(json);
      }
      JsonObject object = new JsonObject(Arrays.copyOfRange(json, at, end));
      rows.add(new Row(SchemaAndValue.NULL, new SchemaAndValue(null, object), null));
      at = end;
    }
    return rows;
  }

  /** After an object with no blank between its tokens, and no escape that has another spelling. */
  private static int compactEnd(byte[] json, int from) {
    int depth = 0;
    for (int at = from; json[at] > ' '; at++) {
      if (json[at] == '"') {
        at = JsonScan.letters(json, at + 1, json.length);
        while (json[at] == '\\' && json[at + 1] != 'u' && json[at + 1] != '/') {
          at = JsonScan.letters(json, at + 2, json.length);
        }
        if (json[at] != '"') {
          return JsonScan.NO;
        }
      } else if (json[at] == '{' || json[at] == '[') {
        // An array around the object counts too.
        if (++depth == Json.MAX_NESTING) {
          return JsonScan.NO;
        }
      } else if ((json[at] == '}' || json[at] == ']') && --depth == 0) {
        return at + 1;
      }
    }
    return JsonScan.NO;
  }
}
