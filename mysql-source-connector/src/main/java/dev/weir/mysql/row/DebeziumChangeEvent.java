package dev.weir.mysql.row;

import static io.debezium.data.Envelope.FieldName.AFTER;
import static io.debezium.data.Envelope.FieldName.BEFORE;
import static io.debezium.data.Envelope.FieldName.OPERATION;
import static io.debezium.data.Envelope.FieldName.SOURCE;
import static io.debezium.data.Envelope.FieldName.TIMESTAMP_US;
import static java.util.Objects.requireNonNullElse;

import dev.weir.capture.row.CapturedChange.ChangeEventKind;
import dev.weir.capture.row.QualifiedTableName;
import dev.weir.kafka.RecordIds;
import dev.weir.rows.ChangeOrder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** A Debezium record that describes one row's change, or a truncated table. */
public record DebeziumChangeEvent(
    SourceRecord record, ChangeEventKind kind, QualifiedTableName table) {
  private static final String NEW_KEY_HEADER = "__debezium.newkey";

  /** Empty for a heartbeat, a schema change and the like. */
  public static Optional<DebeziumChangeEvent> of(SourceRecord record) {
    if (!(record.value() instanceof Struct envelope)
        || envelope.schema().field(OPERATION) == null
        || envelope.schema().field(AFTER) == null) {
      return Optional.empty();
    }
    ChangeEventKind kind =
        switch (envelope.getString(OPERATION)) {
          case "r" -> ChangeEventKind.SNAPSHOT;
          case "c" -> ChangeEventKind.INSERT;
          case "u" -> ChangeEventKind.UPDATE;
          case "d" -> ChangeEventKind.DELETE;
          default -> ChangeEventKind.TRUNCATE;
        };
    Struct source = envelope.getStruct(SOURCE);
    var table = new QualifiedTableName(source.getString("db"), source.getString("table"));
    return Optional.of(new DebeziumChangeEvent(record, kind, table));
  }

  /** Debezium returns the same object until the table's definition changes. */
  public Schema rowSchema() {
    return record.valueSchema().field(AFTER).schema();
  }

  /** The columns of the table's primary key, or of the unique key that replaces it. */
  public List<String> keyColumns() {
    return record.keySchema() == null
        ? List.of()
        : record.keySchema().fields().stream().map(Field::name).toList();
  }

  /** When MySQL made the change, or the snapshot was read, in epoch milliseconds. */
  public long timeMs() {
    return envelopeField(SOURCE).getInt64("ts_ms");
  }

  /**
   * The change's order, with the current time as its capture time. A snapshot and the binlog have
   * separate queues, and the right order is the one in which their rows are emitted. So a snapshot
   * row is ordered by its capture time alone.
   */
  public ChangeOrder order() {
    String now = Long.toString(ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()));
    Struct source = envelopeField(SOURCE);
    return ChangeOrder.ofDebezium(
        name -> name.equals(TIMESTAMP_US) ? now : null,
        name -> kind == ChangeEventKind.SNAPSHOT ? null : textOf(source, name));
  }

  /** Whether this is the delete of a key change, which shares its position with an insert. */
  public boolean isOldKeyDelete() {
    return record.headers().lastWithName(NEW_KEY_HEADER) != null;
  }

  /**
   * The event's id: its transaction, the event within that, and the row within the event. The time
   * keeps ids unique after a binlog reset. Snapshot rows have no position, so this is only the
   * start of their ids.
   */
  public String id() {
    Struct source = envelopeField(SOURCE);
    Map<String, ?> offset = record.sourceOffset();
    if (kind == ChangeEventKind.SNAPSHOT) {
      return RecordIds.KEYED_SNAPSHOT_PREFIX;
    }
    String gtid = source.getString("gtid");
    String transaction =
        gtid != null
            ? gtid
            : source.get("server_id") + ":" + offset.get("file") + ":" + offset.get("pos");
    String row = requireNonNullElse(offset.get("event"), 0) + ":" + source.get("row");
    String suffix = isOldKeyDelete() ? "-old" : "";
    return "mysql:" + transaction + "@" + timeMs() / 1000 + ":" + row + suffix;
  }

  /** Whether the new row has the column's default value. */
  public boolean holdsDefault(Field column) {
    Object value = column.schema().defaultValue();
    return value != null && value.equals(after().getWithoutDefault(column.name()));
  }

  Struct before() {
    return envelopeField(BEFORE);
  }

  Struct after() {
    return envelopeField(AFTER);
  }

  private static @Nullable String textOf(Struct struct, String field) {
    return struct.schema().field(field) == null ? null : Objects.toString(struct.get(field), null);
  }

  private Struct envelopeField(String name) {
    return ((Struct) record.value()).getStruct(name);
  }
}
