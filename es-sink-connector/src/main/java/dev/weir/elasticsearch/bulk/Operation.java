package dev.weir.elasticsearch.bulk;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One write or, with no document, one delete; and the record that it came from. */
public record Operation(
    TopicPartition partition, long offset, String index, String id, byte @Nullable [] document) {
  private static final int ACTION_OVERHEAD = 40;

  /** About what it takes in a request. */
  int size() {
    return ACTION_OVERHEAD
        + index.length()
        + id.length()
        + (document == null ? 0 : document.length);
  }

  void writeTo(JsonGenerator json, ByteArrayOutputStream body) throws IOException {
    json.writeStartObject();
    json.writeObjectFieldStart(document == null ? "delete" : "index");
    json.writeStringField("_index", index);
    json.writeStringField("_id", id);
    json.writeEndObject();
    json.writeEndObject();
    json.flush();
    body.write('\n');
    if (document != null) {
      body.writeBytes(document);
      body.write('\n');
    }
  }
}
