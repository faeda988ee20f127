package dev.weir.elasticsearch.document;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.weir.rows.Json;
import dev.weir.rows.UnreadableException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Makes a document from JSON bytes in one streaming pass. It copies the ranges between the fields
 * that it leaves out, so nothing that is kept is parsed into a value or spelled anew.
 */
final class RawDocument {
  private final byte[] json;
  private final JsonParser parser;
  private final Noted noted;
  private final ByteArrayOutputStream out;
  private int copiedTo;

  private RawDocument(byte[] json, JsonParser parser, Noted noted) {
    this.json = json;
    this.parser = parser;
    this.noted = noted;
    out = new ByteArrayOutputStream(json.length);
  }

  static byte[] write(byte[] json, FieldRules rules, Noted noted) {
    byte[] document = Json.read(json, parser -> new RawDocument(json, parser, noted).whole(rules));
    // A bulk request has one document a line. In JSON a line break can only be white space.
    for (int i = 0; i < document.length; i++) {
      if (document[i] == '\n' || document[i] == '\r') {
        document[i] = ' ';
      }
    }
    return document;
  }

  private byte[] whole(FieldRules rules) throws IOException {
    if (parser.nextToken() != JsonToken.START_OBJECT || tokenStart() < 0) {
      throw new UnreadableException("a document must be a JSON object in UTF-8");
    }
    copiedTo = tokenStart();
    object(rules, true, true);
    copyTo(tokenStart() + 1);
    if (parser.nextToken() != null) {
      throw new UnreadableException("more follows the document's JSON object");
    }
    return out.toByteArray();
  }

  /** Within an ignored field nothing is {@code kept}, and within an array nothing is noted. */
  private void object(FieldRules rules, boolean kept, boolean notes) throws IOException {
    boolean anyKept = false;
    parser.nextToken();
    while (parser.currentToken() == JsonToken.FIELD_NAME) {
      int start = tokenStart();
      FieldRules field = rules.field(parser.currentName());
      boolean cut = kept && field != null && field.ignored();
      parser.nextToken();
      value(field, kept && !cut, notes);
      parser.nextToken();
      if (cut) {
        // The field goes with the comma before it or, if none is kept before it, the one after.
        copyTo(anyKept ? separatorBefore(start) : start);
        copiedTo =
            anyKept && parser.currentToken() == JsonToken.FIELD_NAME
                ? separatorBefore(tokenStart())
                : tokenStart();
      }
      anyKept |= !cut;
    }
  }

  private void value(@Nullable FieldRules field, boolean kept, boolean notes) throws IOException {
    JsonToken token = parser.currentToken();
    if (field != null && notes && field.slot() != FieldRules.NO_SLOT) {
      if (token.isStructStart()) {
        throw new UnreadableException("an id or an index cannot be made from an object or an array")
            .within(parser.currentName());
      }
      noted.put(field.slot(), token == JsonToken.VALUE_NULL ? null : parser.getText());
    } else if (field == null || !field.looksInside()) {
      parser.skipChildren();
    } else if (token == JsonToken.START_OBJECT) {
      object(field, kept, notes);
    } else if (token == JsonToken.START_ARRAY) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        value(field, kept, false);
      }
    }
  }

  private int tokenStart() {
    return (int) parser.currentTokenLocation().getByteOffset();
  }

  private int separatorBefore(int fieldStart) {
    int at = fieldStart;
    while (json[at] != ',') {
      at--;
    }
    return at;
  }

  private void copyTo(int end) {
    out.write(json, copiedTo, end - copiedTo);
    copiedTo = end;
  }
}
