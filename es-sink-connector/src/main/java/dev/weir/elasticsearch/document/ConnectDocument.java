package dev.weir.elasticsearch.document;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.weir.rows.Json;
import dev.weir.rows.UnreadableException;
import dev.weir.rows.connect.ConnectJson;
import dev.weir.rows.connect.LogicalTypes;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Makes a document from a Struct or a map, leaving fields out as it writes. */
final class ConnectDocument {
  private final JsonGenerator out;
  private final Noted noted;

  private ConnectDocument(JsonGenerator out, Noted noted) {
    this.out = out;
    this.noted = noted;
  }

  static byte[] write(@Nullable Schema schema, Object row, FieldRules rules, Noted noted) {
    if (!(row instanceof Struct || row instanceof Map)) {
      throw new UnreadableException("a document must be a Struct, a map or a JSON object");
    }
    return Json.bytes(out -> new ConnectDocument(out, noted).value(schema, row, rules, true, true));
  }

  /** Within an ignored field nothing is {@code kept}, and within an array nothing is noted. */
  private void value(
      @Nullable Schema schema,
      @Nullable Object value,
      @Nullable FieldRules rules,
      boolean kept,
      boolean notes)
      throws IOException {
    if (rules != null && rules.looksInside() && (value instanceof Struct || value instanceof Map)) {
      object(schema, value, rules, kept, notes);
    } else if (kept
        && rules != null
        && rules.looksInside()
        && value instanceof Collection<?> elements) {
      out.writeStartArray();
      for (Object element : elements) {
        value(schema == null ? null : schema.valueSchema(), element, rules, true, false);
      }
      out.writeEndArray();
    } else if (kept) {
      ConnectJson.write(schema, value, out);
    }
  }

  private void object(
      @Nullable Schema schema, Object object, FieldRules rules, boolean kept, boolean notes)
      throws IOException {
    if (kept) {
      out.writeStartObject();
    }
    if (object instanceof Struct struct) {
      for (Field field : struct.schema().fields()) {
        field(
            field.name(),
            field.schema(),
            struct.getWithoutDefault(field.name()),
            rules,
            kept,
            notes);
      }
    } else {
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) object).entrySet()) {
        field(
            ConnectJson.fieldName(schema, entry.getKey()),
            schema == null ? null : schema.valueSchema(),
            entry.getValue(),
            rules,
            kept,
            notes);
      }
    }
    if (kept) {
      out.writeEndObject();
    }
  }

  private void field(
      String name,
      @Nullable Schema schema,
      @Nullable Object value,
      FieldRules parent,
      boolean parentKept,
      boolean notes)
      throws IOException {
    FieldRules rules = parent.field(name);
    if (rules != null && notes && rules.slot() != FieldRules.NO_SLOT) {
      Object plain = value == null ? null : LogicalTypes.plain(schema, value);
      if (plain instanceof Struct || plain instanceof Map || plain instanceof Collection) {
        throw new UnreadableException("an id or an index cannot be made from an object or an array")
            .within(name);
      }
      noted.put(rules.slot(), plain == null ? null : Json.plainText(plain));
    }
    boolean kept = parentKept && (rules == null || !rules.ignored());
    if (kept) {
      out.writeFieldName(name);
    }
    value(schema, value, rules, kept, notes);
  }
}
