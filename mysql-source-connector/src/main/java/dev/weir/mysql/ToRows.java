package dev.weir.mysql;

import dev.weir.capture.row.CapturedChange;
import dev.weir.capture.row.CapturedChange.ChangeEventKind;
import dev.weir.capture.row.ChangeRowConverter;
import dev.weir.capture.row.InvalidDatePolicy;
import dev.weir.capture.row.QualifiedTableName;
import dev.weir.kafka.RecordIds;
import dev.weir.mysql.row.DebeziumChangeEvent;
import dev.weir.mysql.row.MysqlChangeReader;
import dev.weir.options.ConfigDefBuilder;
import dev.weir.options.TypedConfig;
import dev.weir.options.WeirVersion;
import dev.weir.rows.RowType;
import dev.weir.rows.connect.Row;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns the events of Debezium's own MySQL connector into keyed upserts and tombstones, with Weir's
 * headers. Heartbeats and schema changes pass through unchanged.
 */
public final class ToRows implements Transformation<SourceRecord>, Versioned {
  private static final Logger LOG = LoggerFactory.getLogger(ToRows.class);
  private static final String ALLOW_EPOCH_DATES = "allow.epoch.dates";
  private static final String IGNORE_TRUNCATES = "ignore.truncates";
  private static final LocalDateTime EPOCH_DATETIME = LocalDate.EPOCH.atStartOfDay();

  private final Map<QualifiedTableName, CachedTableConverter> converters = new HashMap<>();
  private final MysqlChangeReader reader = new MysqlChangeReader();
  private long snapshotRows;
  private boolean allowsEpochDates;
  private boolean ignoresTruncates;

  private record CachedTableConverter(RowType columns, ChangeRowConverter converter) {}

  @Override
  public String version() {
    return WeirVersion.CURRENT;
  }

  @Override
  public ConfigDef config() {
    return new ConfigDefBuilder()
        .flag(ALLOW_EPOCH_DATES, false)
        .medium(
            "Writes 1970-01-01 or a column's default even where Debezium may have made it from a"
                + " zero date.")
        .flag(IGNORE_TRUNCATES, false)
        .low("Skips a `TRUNCATE` event instead of failing. The sinks keep the table's rows.")
        .build();
  }

  @Override
  public void configure(Map<String, ?> options) {
    TypedConfig config = new TypedConfig(config(), TypedConfig.toStringMap(options));
    allowsEpochDates = config.getBoolean(ALLOW_EPOCH_DATES);
    ignoresTruncates = config.getBoolean(IGNORE_TRUNCATES);
  }

  @Override
  public @Nullable SourceRecord apply(SourceRecord record) {
    Optional<DebeziumChangeEvent> parsed = DebeziumChangeEvent.of(record);
    if (parsed.isEmpty()) {
      // Drop Debezium's tombstone, since the delete before it has already become one.
      return record.value() == null ? null : record;
    }
    DebeziumChangeEvent event = parsed.get();
    if (event.kind() == ChangeEventKind.TRUNCATE) {
      if (!ignoresTruncates) {
        throw new DataException(
            ("%s was truncated, and the event does not list its rows. Delete them from the"
                    + " destinations, and set this transform's %s to true")
                .formatted(event.table(), IGNORE_TRUNCATES));
      }
      LOG.warn("{} was truncated; the rows that were already sent are not deleted", event.table());
      return null;
    }
    // Debezium has already split a key change into two events, so this yields one row.
    CapturedChange change = reader.read(event);
    if (!allowsEpochDates && event.kind() != ChangeEventKind.DELETE) {
      rejectZeroDates(event, change.after());
    }
    Row row =
        converterFor(event, change.columns())
            .toUpserts(change, false)
            .get(0)
            .withOrder(event.order());
    String id =
        event.kind() == ChangeEventKind.SNAPSHOT
            ? RecordIds.SNAPSHOT_PREFIX + event.timeMs() + ":" + snapshotRows++
            : event.id();
    return record.newRecord(
        record.topic(),
        null,
        row.key().schema(),
        row.key().value(),
        row.value().schema(),
        row.value().value(),
        null,
        row.headers(id + ":0"));
  }

  @Override
  public void close() {}

  /**
   * If a column cannot be null, Debezium turns a zero date into the column's default, or else the
   * epoch. No {@code TIMESTAMP} can hold the epoch, so there it is always a zero date.
   */
  private static void rejectZeroDates(DebeziumChangeEvent event, @Nullable Object[] values) {
    for (Field field : event.rowSchema().fields()) {
      Object value = values[field.index()];
      boolean isRequiredDate =
          !field.schema().isOptional()
              && (value instanceof LocalDate
                  || value instanceof LocalDateTime
                  || value instanceof Instant);
      boolean isEpoch = LocalDate.EPOCH.equals(value) || EPOCH_DATETIME.equals(value);
      boolean isDefault = isRequiredDate && event.holdsDefault(field);
      if (Instant.EPOCH.equals(value) || (isRequiredDate && isEpoch) || isDefault) {
        throw new DataException(
            ("%s: column %s is %s, which Debezium also gives for a zero date. Read the"
                    + " table with MysqlSourceConnector, which tells them apart, or set this"
                    + " transform's %s to true to write that value")
                .formatted(
                    event.table(),
                    field.name(),
                    isDefault ? "its default" : "1970-01-01",
                    ALLOW_EPOCH_DATES));
      }
    }
  }

  @SuppressWarnings("ReferenceEquality") // See CapturedChange.columns.
  private ChangeRowConverter converterFor(DebeziumChangeEvent event, RowType columns) {
    CachedTableConverter cached = converters.get(event.table());
    if (cached == null || cached.columns() != columns) {
      if (event.keyColumns().isEmpty()) {
        throw new DataException(
            event.table() + " has no primary key; name its key in Debezium's message.key.columns");
      }

      var converter =
          new ChangeRowConverter(
              event.table(), columns, columns, event.keyColumns(), InvalidDatePolicy.FAIL);
      cached = new CachedTableConverter(columns, converter);
      converters.put(event.table(), cached);
    }
    return cached.converter();
  }
}
