package dev.weir.connector.dedup;

import dev.weir.connector.ConnectorState;
import dev.weir.options.TypedConfig;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Marks duplicates, finds stale changes, and computes {@code weir_order}. */
public final class SinkDeduplicator implements AutoCloseable {
  private final DuplicateFilter duplicates;
  private final StaleChangeFilter staleChanges;

  /** A batch that Connect will deliver again. Marking it twice would rebuild the index of ids. */
  private @Nullable MarkedBatch unfinished;

  private record MarkedBatch(List<SinkRecord> records, Collection<SinkRecord> marked) {}

  /** Identifies the row that a record changes by its table and its key. */
  public SinkDeduplicator(TypedConfig config, Path indexDirectory) {
    this(config, indexDirectory, StaleChangeFilter::keyOf);
  }

  /** {@code rowKeyOf} identifies the row that a record changes, if it can. */
  public SinkDeduplicator(
      TypedConfig config,
      Path indexDirectory,
      Function<SinkRecord, Optional<ChangedRowKey>> rowKeyOf) {
    this(config, indexDirectory, rowKeyOf, new ConnectorState(config.originalsStrings()));
  }

  /** For a caller that is not the sink, and so must leave the sink's state topic alone. */
  public SinkDeduplicator(
      TypedConfig config,
      Path indexDirectory,
      Function<SinkRecord, Optional<ChangedRowKey>> rowKeyOf,
      ConnectorState state) {
    duplicates = new DuplicateFilter(config, indexDirectory);
    staleChanges = new StaleChangeFilter(config, indexDirectory, rowKeyOf, state);
  }

  /** Returns the batch with its duplicates marked. Call it before computing any record's order. */
  public Collection<SinkRecord> prepare(Collection<SinkRecord> batch) {
    return prepare(batch, () -> {});
  }

  /**
   * For a caller that computes the previous batch's orders on another thread. That may go on while
   * duplicates are marked, and must be over when {@code awaitPrevious} returns.
   */
  public Collection<SinkRecord> prepare(Collection<SinkRecord> batch, Runnable awaitPrevious) {
    MarkedBatch retried = unfinished;
    unfinished = null;
    Collection<SinkRecord> marked =
        retried != null && retried.records().equals(List.copyOf(batch))
            ? retried.marked()
            : duplicates.markDuplicates(batch);
    try {
      awaitPrevious.run();
      staleChanges.prepare(batch);
    } catch (RetriableException e) {
      unfinished = new MarkedBatch(List.copyOf(batch), marked);
      throw e;
    }
    staleChanges.prefetch(marked);
    return marked;
  }

  /** Whether a newer change of the same row came earlier. Ask once for each record, in order. */
  public boolean isStale(SinkRecord record) {
    return staleChanges.add(record).isEmpty();
  }

  /** Stops a sink that can no longer tell whether this change replaces another table's row. */
  public void requireComparableKeys(SinkRecord record, String destination, String sourceTable) {
    staleChanges.requireComparableKeys(record, destination, sourceTable);
  }

  /** Returns {@code base} plus the record's offset, negated if the change is stale. */
  public long orderByOffset(SinkRecord record, long base) {
    long order = base + record.originalKafkaOffset();
    return staleChanges.add(record).isPresent() ? order : -order;
  }

  /** Like {@link #orderByOffset}, but by timestamp, which survives recreating the topic. */
  public long orderByTime(SinkRecord record) {
    var latest = staleChanges.add(record);
    return latest.isPresent() ? latest.get().sequence() : -StaleChangeFilter.sequenceOf(record);
  }

  /** Call this when the task loses these partitions, or seeks in them. */
  public void reset(Collection<TopicPartition> partitions) {
    unfinished = null;
    duplicates.reset(partitions);
    staleChanges.reset(partitions);
  }

  @Override
  public void close() {
    duplicates.close();
    staleChanges.close();
  }
}
