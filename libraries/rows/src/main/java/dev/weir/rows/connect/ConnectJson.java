package dev.weir.rows.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.weir.rows.Json;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Writes Connect data as Weir's JSON: times as ISO text, decimals as numbers, null as null. */
public final class ConnectJson {
  private ConnectJson() {}

  public static byte[] bytes(@Nullable Schema schema, Object value) {
    byte[] original = JsonObject.originalOf(value);
    return original != null ? original : Json.bytes(out -> write(schema, value, out));
  }

  public static void write(@Nullable Schema schema, @Nullable Object data, JsonGenerator out)
      throws IOException {
    Object value = data == null ? null : LogicalTypes.plain(schema, data);
    if (value instanceof Struct struct) {
      out.writeStartObject();
      for (Field field : struct.schema().fields()) {
        out.writeFieldName(field.name());
        write(field.schema(), struct.getWithoutDefault(field.name()), out);
      }
      out.writeEndObject();
    } else if (value instanceof Map<?, ?> map) {
      out.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        out.writeFieldName(fieldName(schema, entry.getKey()));
        write(schema == null ? null : schema.valueSchema(), entry.getValue(), out);
      }
      out.writeEndObject();
    } else if (value instanceof Collection<?> elements) {
      out.writeStartArray();
      for (Object element : elements) {
        write(schema == null ? null : schema.valueSchema(), element, out);
      }
      out.writeEndArray();
    } else {
      Json.write(value, out);
    }
  }

  /** The JSON name of a key of a map of this schema. */
  public static String fieldName(@Nullable Schema mapSchema, @Nullable Object key) {
    return key == null
        ? "null"
        : Json.plainText(LogicalTypes.plain(mapSchema == null ? null : mapSchema.keySchema(), key));
  }

  /** A header's text, whichever header converter read it. */
  public static @Nullable String header(SinkRecord record, String name) {
    org.apache.kafka.connect.header.Header header = record.headers().lastWithName(name);
    Object value = header == null ? null : header.value();
    if (value == null) {
      return null;
    }
    return value instanceof byte[] bytes ? new String(bytes, UTF_8) : value.toString();
  }
}
