package dev.weir.iceberg.write;

import static java.util.Objects.requireNonNull;

import dev.weir.connector.dedup.DedupKeyHash;
import dev.weir.iceberg.convert.IcebergRecordMapper;
import dev.weir.iceberg.convert.IcebergRowLayout;
import dev.weir.iceberg.table.IcebergSinkState;
import dev.weir.iceberg.table.IcebergTableFiles;
import dev.weir.iceberg.table.IcebergTableManager;
import dev.weir.iceberg.upsert.IcebergUpsertIndex;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.DeleteWriteResult;
import org.apache.iceberg.io.RollingDataWriter;
import org.jspecify.annotations.Nullable;

/**
 * Writes one table's rows to files, and commits them.
 *
 * <p>A commit stores its offsets in the table, and succeeds only if the stored offsets of its
 * partitions are still those that the task skipped records by. So of two tasks that have read the
 * same record, as after a rebalance, only one commits it.
 */
final class IcebergTableWriter implements AutoCloseable {
  private static final int MAX_CONFLICT_RETRIES = 20;
  private static final int KEYS_PER_PREFETCH = 256;

  private final IcebergTableFiles files;
  private final String connector;
  private final Runnable checkCancelled;
  private final @Nullable IcebergUpsertIndex index;
  private final List<DataFile> newFiles = new ArrayList<>();
  private final Map<String, Long> newOffsets = new HashMap<>();
  private IcebergSinkState expected;
  private boolean mayBeCommitted;

  IcebergTableWriter(
      IcebergTargetTable target,
      IcebergTableFiles files,
      String connector,
      Runnable checkCancelled) {
    this.files = files;
    this.connector = connector;
    this.checkCancelled = checkCancelled;
    expected = target.stateAtOpen();
    index =
        target.key().isEmpty() ? null : new IcebergUpsertIndex(files, target.key(), checkCancelled);
  }

  /** Writes one file at a time, so memory does not grow with the number of partitions. */
  void write(IcebergRowBuffer buffer) {
    newOffsets.putAll(buffer.nextOffsets());
    BitSet rows = index == null ? buffer.allRows() : buffer.latestByKey();
    Table table = files.table();
    List<IcebergRowLayout> layouts = buffer.layouts();
    // Someone may have dropped a column since the task last altered the table.
    layouts.forEach(layout -> IcebergTableManager.ensureColumns(table, layout.columns()));
    Schema schema = table.schema();
    List<IcebergRecordMapper> mappers =
        layouts.stream().map(layout -> new IcebergRecordMapper(layout.columns(), schema)).toList();
    IntFunction<Record> toRecord =
        row -> mappers.get(buffer.layoutNumber(row)).map(buffer.values(row));

    Map<PartitionKey, IntStream.Builder> partitions = new LinkedHashMap<>();
    PartitionSpec spec = table.spec();
    PartitionKey partition = new PartitionKey(spec, schema);
    InternalRecordWrapper wrapper = new InternalRecordWrapper(schema.asStruct());
    IntStream.Builder group = null;
    for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
      if (buffer.isDelete(row)) {
        requireNonNull(index).delete(buffer.key(row));
        continue;
      } else if (!spec.fields().isEmpty()) {
        partition.partition(wrapper.wrap(toRecord.apply(row)));
      }
      if (group == null || !spec.fields().isEmpty()) {
        group = partitions.get(partition);
      }
      if (group == null) {
        group = IntStream.builder();
        partitions.put(partition.copy(), group);
      }
      group.add(row);
    }
    partitions.forEach(
        (key, members) ->
            newFiles.addAll(
                files.write(
                    schema,
                    spec,
                    key,
                    writer -> writeRows(buffer, members.build().toArray(), toRecord, writer))));
  }

  /** Commits the rows written since the last commit. Returns the new snapshot's id, if any. */
  Optional<Long> commit() {
    for (int attempt = 0; !newOffsets.isEmpty(); attempt++) {
      checkCancelled.run();
      try {
        return tryCommit();
      } catch (IcebergCommitConflict conflict) {
        if (conflict.needsRewind() || attempt == MAX_CONFLICT_RETRIES) {
          throw conflict;
        }
      }
    }
    return Optional.empty();
  }

  @Override
  public void close() {
    if (index != null) {
      index.close();
    }
    if (!mayBeCommitted) {
      files.discard(newFiles);
    }
  }

  private void writeRows(
      IcebergRowBuffer buffer,
      int[] rows,
      IntFunction<Record> toRecord,
      RollingDataWriter<Record> writer) {
    String path = "";
    for (int from = 0; from < rows.length; from += KEYS_PER_PREFETCH) {
      checkCancelled.run();
      DedupKeyHash[] keys = new DedupKeyHash[Math.min(KEYS_PER_PREFETCH, rows.length - from)];
      if (index != null) {
        for (int i = 0; i < keys.length; i++) {
          keys[i] = buffer.key(rows[from + i]);
        }
        index.prefetch(keys);
      }
      for (int i = 0; i < keys.length; i++) {
        if (index != null) {
          long position = writer.currentFileRows();
          path = position == 0 ? writer.currentFilePath().toString() : path;
          index.upsert(keys[i], path, position);
        }
        writer.write(toRecord.apply(rows[from + i]));
      }
    }
  }

  private Optional<Long> tryCommit() {
    files.table().refresh();
    Optional<Long> head = files.head().map(Snapshot::snapshotId);
    DeleteWriteResult deletes =
        index == null ? new DeleteWriteResult(List.of()) : index.writeDeletes(newFiles);
    IcebergGuardedOperations guarded =
        new IcebergGuardedOperations(files.table(), base -> guard(base, head, deletes));
    try {
      SnapshotUpdate<?> update = update(guarded.table(), head, deletes);
      update.set(IcebergSinkState.SUMMARY_KEY, connector);
      update.commit();
    } catch (RuntimeException e) {
      mayBeCommitted |= guarded.reachedCatalog();
      if (!guarded.reachedCatalog()) {
        files.discard(deletes.deleteFiles());
      }
      throw e;
    }
    Optional<Long> snapshot =
        IcebergTableFiles.head(guarded.committed(), files.branch()).map(Snapshot::snapshotId);
    expected = expected.with(newOffsets);
    newOffsets.clear();
    newFiles.clear();
    mayBeCommitted = false;
    if (index != null) {
      index.markCommitted(snapshot);
    }
    return snapshot;
  }

  /** A commit with no deletes is an append, which incremental readers can follow. */
  private SnapshotUpdate<?> update(Table table, Optional<Long> head, DeleteWriteResult deletes) {
    if (deletes.deleteFiles().isEmpty()) {
      AppendFiles append = table.newAppend().toBranch(files.branch());
      newFiles.forEach(append::appendFile);
      return append;
    }
    RowDelta delta = table.newRowDelta().toBranch(files.branch());
    head.ifPresent(delta::validateFromSnapshot);
    newFiles.forEach(delta::addRows);
    deletes.deleteFiles().forEach(delta::addDeletes);
    deletes.rewrittenDeleteFiles().forEach(delta::removeDeletes);
    return delta;
  }

  /** Deletes are right only for the snapshot that they were computed from. */
  private Map<String, String> guard(
      TableMetadata base, Optional<Long> head, DeleteWriteResult deletes) {
    IcebergSinkState stored = IcebergSinkState.readOrEmpty(base, connector, expected.writeMode());
    if (newOffsets.keySet().stream()
        .anyMatch(id -> stored.nextOffset(id) != expected.nextOffset(id))) {
      throw new IcebergCommitConflict(
          "another task has committed records of the same partition", true);
    } else if (!files.names().mayCommit(newFiles, Instant.now())
        || !files.names().mayCommit(deletes.deleteFiles(), Instant.now())) {
      throw new IcebergCommitConflict("its new files are too old to be committed", true);
    } else if (index != null
        && !head.equals(IcebergTableFiles.head(base, files.branch()).map(Snapshot::snapshotId))) {
      throw new IcebergCommitConflict("other writers keep committing first", false);
    }
    return stored.with(newOffsets).toProperties(connector);
  }
}
