package dev.weir.steps.iceberg;

import dev.weir.audit.AuditVerdict;
import dev.weir.audit.verify.MissingRecordCollector;
import dev.weir.audit.verify.MissingRecordCollector.LossKind;
import dev.weir.audit.verify.OffsetRange;
import dev.weir.audit.verify.SinkConversionEmulator;
import dev.weir.audit.verify.SinkUnderVerification;
import dev.weir.connector.ConnectorState;
import dev.weir.connector.DefaultTempDirectory;
import dev.weir.connector.dedup.SinkDeduplicator;
import dev.weir.iceberg.convert.IcebergRecordKeys;
import dev.weir.iceberg.convert.IcebergRow;
import dev.weir.iceberg.convert.IcebergRowConverter;
import dev.weir.iceberg.options.IcebergOptions;
import dev.weir.iceberg.table.IcebergMappedIndex;
import dev.weir.iceberg.table.IcebergTableFiles;
import dev.weir.iceberg.table.IcebergTableManager;
import dev.weir.kafka.RecordIds;
import dev.weir.rows.DecodeException;
import dev.weir.rows.connect.NoRowMarker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * Checks that the tables have the rows of a sink's committed records, by their values. An appended
 * row must be in its table. An upserted key must have exactly the row of its latest change.
 */
final class IcebergVerifier implements AutoCloseable {
  private static final LossKind ABSENT =
      new LossKind(AuditVerdict.MISSING, "row", "has committed {n} that {where} does not have");
  private static final LossKind DIFFERENT =
      new LossKind(
          AuditVerdict.MISSING,
          "key",
          "has committed changes of {n} whose current row in {where} differs");

  private final SinkUnderVerification sink;
  private final MissingRecordCollector missing;
  private final IcebergOptions options;
  private final IcebergTableManager tables;
  private final SinkConversionEmulator emulator;
  private final IcebergRowConverter converter;
  private final SinkDeduplicator deduplicator;
  private final Map<String, IcebergRowFingerprints> contents = new HashMap<>();

  /** For each appended row, its copies in the table that no record has been matched with. */
  private final IcebergMappedIndex copies = new IcebergMappedIndex(1);

  /**
   * For each upserted key: the partition of its latest change, the offset after that change, the
   * number of its rows in the table, and the hash of one of them.
   */
  private final IcebergMappedIndex keys = new IcebergMappedIndex(4);

  private final Map<String, List<String>> keyColumns = new HashMap<>();

  IcebergVerifier(SinkUnderVerification sink, MissingRecordCollector missing) {
    this.sink = sink;
    this.missing = missing;
    options = new IcebergOptions(sink.config());
    tables = new IcebergTableManager(options);
    emulator = new SinkConversionEmulator(sink.config());
    IcebergRecordKeys recordKeys = new IcebergRecordKeys(options, topic -> true);
    converter = new IcebergRowConverter(options, tables, recordKeys);
    ConnectorState inMemory = new ConnectorState(Map.of());
    deduplicator =
        new SinkDeduplicator(options, DefaultTempDirectory.PATH, recordKeys::rowKeyOf, inMemory);
  }

  void verify() {
    forEachCommitted(this::checkOrRemember);
    if (options.isUpsert()) {
      keyColumns.forEach((table, key) -> contentOf(table).forEachKey(key, this::countRow));
      // The tables that were just read may already have later changes.
      for (OffsetRange range : sink.ranges()) {
        TopicPartition partition = range.partition();
        sink.log()
            .read(
                partition,
                Math.max(range.from(), range.until()),
                sink.log().endOffset(partition),
                record -> rowOf(record).ifPresent(row -> setLatest(row, 0, 0)));
      }
      forEachCommitted(record -> rowOf(record).ifPresent(row -> checkIfLatest(record, row)));
    }
  }

  @Override
  public void close() {
    copies.close();
    keys.close();
    deduplicator.close();
    emulator.close();
    tables.close();
  }

  private void checkOrRemember(ConsumerRecord<byte[], byte[]> raw) {
    try {
      SinkRecord record = emulator.convert(raw).map(this::markIfDuplicate).orElse(null);
      if (record == null
          || NoRowMarker.matches(record)
          || (options.isUpsert() && deduplicator.isStale(record))
          || sink.isDeadLettered(raw)) {
        return;
      }
      IcebergRow row = converter.convert(record).orElse(null);
      if (row == null) {
        return;
      } else if (options.isUpsert()) {
        keyColumns.put(row.layout().table(), row.layout().key());
        setLatest(row, raw.partition(), raw.offset() + 1);
        return;
      }
      byte[] fingerprint = appendedContentOf(row.layout().table()).of(row);
      long left = copies.find(fingerprint)[0];
      copies.set(left - 1);
      if (left <= 0) {
        report(ABSENT, raw, row.layout().table());
      }
    } catch (DataException | DecodeException e) {
      if (!sink.isDeadLettered(raw)) {
        report(SinkUnderVerification.UNWRITABLE, raw, "");
      }
    }
  }

  private SinkRecord markIfDuplicate(SinkRecord record) {
    while (true) {
      try {
        return deduplicator.prepare(List.of(record)).iterator().next();
      } catch (RetriableException e) {
        // Without a cause, it only says that the index of earlier records needs more time.
        if (e.getCause() != null) {
          throw e;
        }
      }
    }
  }

  private void setLatest(IcebergRow row, int partition, long nextOffset) {
    long[] key = keys.find(contentOf(row.layout().table()).qualify(row.key()));
    keys.set(partition, nextOffset, key[2], key[3]);
  }

  private void countRow(byte[] rowKey, byte[] fingerprint) {
    long[] key = keys.find(rowKey);
    keys.set(key[0], key[1], key[2] + 1, hash(fingerprint));
  }

  private void checkIfLatest(ConsumerRecord<byte[], byte[]> record, IcebergRow row) {
    IcebergRowFingerprints content = contentOf(row.layout().table());
    long[] key = keys.find(content.qualify(row.key()));
    if (key[0] != record.partition() || key[1] != record.offset() + 1) {
      return;
    } else if (row.values() != null && key[2] == 0) {
      report(ABSENT, record, row.layout().table());
    } else if (row.values() == null
        ? key[2] != 0
        : key[2] != 1 || key[3] != hash(content.of(row))) {
      report(DIFFERENT, record, row.layout().table());
    }
  }

  private Optional<IcebergRow> rowOf(ConsumerRecord<byte[], byte[]> raw) {
    try {
      return emulator
          .convert(raw)
          .filter(record -> !NoRowMarker.matches(record))
          .flatMap(converter::convert);
    } catch (DataException | DecodeException reportedOrUncommitted) {
      return Optional.empty();
    }
  }

  private IcebergRowFingerprints appendedContentOf(String table) {
    if (!contents.containsKey(table)) {
      contentOf(table)
          .forEachKey(List.of(), (key, fingerprint) -> copies.set(copies.find(fingerprint)[0] + 1));
    }
    return contentOf(table);
  }

  private IcebergRowFingerprints contentOf(String table) {
    return contents.computeIfAbsent(
        table,
        name ->
            new IcebergRowFingerprints(
                name, tables.load(name).map(found -> new IcebergTableFiles(found, name, options))));
  }

  private void forEachCommitted(Consumer<ConsumerRecord<byte[], byte[]>> action) {
    sink.ranges()
        .forEach(range -> sink.log().read(range.partition(), range.from(), range.until(), action));
  }

  private void report(LossKind kind, ConsumerRecord<byte[], byte[]> record, String table) {
    missing.add(
        kind,
        new TopicPartition(record.topic(), record.partition()),
        record.offset(),
        RecordIds.of(record),
        table);
  }

  private static long hash(byte[] fingerprint) {
    return MurmurHash3.hash128x64(fingerprint)[0];
  }
}
