package dev.weir.elasticsearch.document;

import dev.weir.elasticsearch.bulk.Operation;
import dev.weir.rows.Op;
import dev.weir.rows.RowHeaders;
import dev.weir.rows.UnreadableException;
import dev.weir.rows.connect.ConnectJson;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Turns records into bulk operations, by a plan that is compiled once. */
public final class Operations {
  private final IndexPattern index;
  private final DocumentIds ids;
  private final List<String> idFields;
  private final List<String> noted;
  private final int[] idSlots;
  private final FieldRules rules;

  public Operations(DocumentOptions options) {
    index = options.index();
    ids = new DocumentIds(options.delimiter());
    idFields = options.idFields();
    noted = Stream.concat(index.fields().stream(), idFields.stream()).distinct().toList();
    idSlots = idFields.stream().mapToInt(noted::indexOf).toArray();
    rules = FieldRules.of(options.ignoredFields(), noted);
  }

  public Operation of(SinkRecord record) {
    TopicPartition partition =
        new TopicPartition(record.originalTopic(), record.originalKafkaPartition());
    try {
      String code = ConnectJson.header(record, RowHeaders.OP);
      boolean tombstone = record.value() == null;
      Noted values = new Noted(noted.size());
      byte[] document = document(record, values);
      boolean deletes = tombstone || (code != null && Op.ofCode(code).retracts());
      return new Operation(
          partition,
          record.originalKafkaOffset(),
          index.nameOf(values, record),
          id(record, values, tombstone || code != null),
          deletes ? null : document);
    } catch (UnreadableException e) {
      throw new ConnectException(
          "the record at offset %d of %s cannot become a document: %s"
              .formatted(record.originalKafkaOffset(), partition, e.getMessage()),
          e);
    }
  }

  /** A tombstone has only its key, so that must hold every field that is needed. */
  private byte[] document(SinkRecord record, Noted values) {
    if (record.value() != null) {
      return write(record.valueSchema(), record.value(), values);
    } else if (!noted.isEmpty()) {
      write(record.keySchema(), record.key(), values);
    }
    for (int slot = 0; slot < noted.size(); slot++) {
      if (!values.has(slot)) {
        throw new UnreadableException(
                "a tombstone has only its key, which lacks this field of the id or the index")
            .within(noted.get(slot));
      }
    }
    return new byte[0];
  }

  private byte[] write(@Nullable Schema schema, Object row, Noted values) {
    byte[] json = ConnectJson.rawJson(row);
    return json != null
        ? RawDocument.write(json, rules, values)
        : ConnectDocument.write(schema, row, rules, values);
  }

  private String id(SinkRecord record, Noted values, boolean change) {
    List<@Nullable String> parts = new ArrayList<>();
    if (idSlots.length > 0) {
      if (Arrays.stream(idSlots).noneMatch(values::has)) {
        throw new UnreadableException(
            "it has none of " + DocumentOptions.ID_FIELDS + ": " + String.join(", ", idFields));
      }
      Arrays.stream(idSlots).forEach(slot -> parts.add(values.text(slot)));
    } else if (!change) {
      parts.add(ConnectJson.id(record));
    } else if (record.key() != null) {
      parts.addAll(ConnectJson.keyParts(record));
    } else {
      throw new UnreadableException(
          "a change row with no key cannot find its document; set " + DocumentOptions.ID_FIELDS);
    }
    return ids.of(parts);
  }
}
