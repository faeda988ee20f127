package dev.weir.connector.dedup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.weir.connector.ConnectorState;
import dev.weir.connector.SinkRecordOrigin;
import dev.weir.connector.sink.SinkTransformSimulator;
import dev.weir.kafka.KafkaAdmin;
import dev.weir.kafka.KafkaClientFactory;
import dev.weir.kafka.RecordIds;
import dev.weir.options.ConfigDefBuilder;
import dev.weir.options.TypedConfig;
import dev.weir.rows.ChangeOperation;
import dev.weir.rows.ChangeOrder;
import dev.weir.rows.DecodeException;
import dev.weir.rows.RowHeaders;
import dev.weir.rows.connect.ConnectJsonWriter;
import dev.weir.rows.connect.NoRowMarker;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Finds stale changes. A change is stale if an earlier record of its partition has a higher {@code
 * weir.order} for the same row. If the orders are equal, the later record wins, unless it repeats
 * an earlier row of the same SQS message. Not thread-safe.
 */
public final class StaleChangeFilter implements AutoCloseable {
  private static final String MERGE_TABLES = "merge.tables";

  /** How many of a topic's records are remembered. */
  private static final long HORIZON = 4_000_000;

  /**
   * An index value holds the latest order, the row's version, its sequence number and its table.
   */
  private static final int VERSION = ChangeOrder.LONG_COUNT;

  private static final int SEQUENCE = VERSION + 1;

  /** Zero if unknown. Otherwise a checksum of the table's name, negated once the row is deleted. */
  private static final int TABLE = SEQUENCE + 1;

  /** See {@link #messageRowOf}. */
  private static final int MESSAGE_ROW = TABLE + 1;

  private static final int VALUE_LONGS = MESSAGE_ROW + 1;
  private static final int ROW_BITS = 20;
  private static final Pattern ROW_ID = Pattern.compile("(.*):(\\d{1,6})");

  private final Map<String, String> config;
  private final Function<SinkRecord, Optional<ChangedRowKey>> rowKeyOf;
  private final boolean mergesTables;
  private final PartitionDedupIndexes indexes;
  private final DestinationSources sources;
  private final PartitionCountGuard partitionCounts;
  private final Optional<KafkaClientFactory> kafka;
  private @Nullable SinkTransformSimulator transforms;
  private @Nullable BatchKeyHashes prefetched;

  /**
   * The latest change of a row so far.
   *
   * @param version a time of the change; it never decreases between changes of the row
   * @param sequence roughly the record's timestamp; it strictly increases between changes of the
   *     row
   */
  public record LatestChange(long version, long sequence) {}

  /** {@code rowKeyOf} identifies the row that a record changes, if it can. */
  public StaleChangeFilter(
      TypedConfig options, Path directory, Function<SinkRecord, Optional<ChangedRowKey>> rowKeyOf) {
    this(options, directory, rowKeyOf, new ConnectorState(options.originalsStrings()));
  }

  StaleChangeFilter(
      TypedConfig options,
      Path directory,
      Function<SinkRecord, Optional<ChangedRowKey>> rowKeyOf,
      ConnectorState state) {
    this.rowKeyOf = rowKeyOf;
    sources = new DestinationSources(state);
    partitionCounts = new PartitionCountGuard(state);
    mergesTables = !Boolean.FALSE.equals(options.values().get(MERGE_TABLES));
    config = options.originalsStrings();
    // A rebuild runs the sink's transforms, which is safe only for Weir's own.
    boolean canRebuild = SinkTransformSimulator.firstThirdParty(config).isEmpty();
    kafka = KafkaClientFactory.of(options).filter(any -> canRebuild);
    indexes = new PartitionDedupIndexes(kafka, directory, VALUE_LONGS, HORIZON, this::reload);
  }

  /** For a sink whose row keys name no table. It then rejects a change of another table's row. */
  public static ConfigDef define(ConfigDef definition) {
    return new ConfigDefBuilder(definition)
        .flag(MERGE_TABLES, false)
        .low(
            "Lets a change of one table replace or delete the row of another table that has the"
                + " same key. By default, [that is an error](guarantees.md#several-tables), and"
                + " so are more rows of several tables than the sink can compare.")
        .build();
  }

  /** Creates an index for {@link #add}, for a caller that reads one partition itself. */
  public static MappedDedupIndex newIndex(Path directory) {
    return new MappedDedupIndex(directory, VALUE_LONGS, HORIZON);
  }

  public static boolean isChange(SinkRecord record) {
    return record.headers().lastWithName(RowHeaders.OP) != null;
  }

  /** Adds a record for which {@link #isChange} is true. Returns empty if the change is stale. */
  public static Optional<LatestChange> add(
      MappedDedupIndex index, SinkRecord record, String rowKey) {
    return add(index, record, hashOf(rowKey), 0);
  }

  private static DedupKeyHash hashOf(String rowKey) {
    return DedupKeyHash.of(rowKey.getBytes(UTF_8));
  }

  private static Optional<LatestChange> add(
      MappedDedupIndex index, SinkRecord record, DedupKeyHash rowKey, long table) {
    String header = ConnectJsonWriter.headerText(record, RowHeaders.ORDER);
    ChangeOrder order = header == null ? ChangeOrder.UNKNOWN : ChangeOrder.parse(header);
    boolean isFirst = index.add(rowKey, record.originalKafkaOffset());
    long[] previous = index.value();
    long messageRow = messageRowOf(record);
    boolean isRepeat =
        messageRow >> ROW_BITS == previous[MESSAGE_ROW] >> ROW_BITS
            && messageRow < previous[MESSAGE_ROW];
    boolean isStale = !isFirst && (isRepeat || order.compare(ChangeOrder.ofLongs(previous)) < 0);
    boolean isOtherTable =
        table != 0 && previous[TABLE] != 0 && Math.abs(table) != Math.abs(previous[TABLE]);
    // A row may move to another table, once the first table has deleted it.
    if (isOtherTable && (previous[TABLE] > 0 || isStale)) {
      throw new DecodeException(
          ("a row of another table has the same key as this row of %s, so one would replace the"
                  + " other. Give each table its own destination, or set merge_tables: true if"
                  + " they are the same row")
              .formatted(ConnectJsonWriter.headerText(record, RowHeaders.TABLE)));
    } else if (isStale) {
      return Optional.empty();
    }
    long[] value = Arrays.copyOf(order.toLongs(), VALUE_LONGS);
    value[VERSION] = Math.max(previous[VERSION], order.effectiveTime());
    value[SEQUENCE] = Math.max(previous[SEQUENCE] + 1, sequenceOf(record));
    value[TABLE] = table;
    value[MESSAGE_ROW] = messageRow;
    index.setValue(value);
    return Optional.of(new LatestChange(value[VERSION], value[SEQUENCE]));
  }

  /**
   * A hash of the record's SQS message, followed by its row's number, or 0 for another source. SQS
   * can deliver a copy of a message that is then deleted, so a crash may leave the copy's {@code
   * -U} without its {@code +U} for good. Other sources always write the rest later.
   */
  private static long messageRowOf(SinkRecord record) {
    String id = ConnectJsonWriter.headerText(record, RowHeaders.ID);
    Matcher parts = id != null && id.startsWith(RecordIds.SQS_PREFIX) ? ROW_ID.matcher(id) : null;
    return parts != null && parts.matches()
        ? RecordIds.hash(parts.group(1)) << ROW_BITS | Long.parseLong(parts.group(2))
        : 0;
  }

  /** Call this with each batch, before adding any of its records. */
  public void prepare(Collection<SinkRecord> batch) {
    indexes.prepare(batch, this::startsIndex);
  }

  /** A topic that grows is assigned anew, so its count is checked at each partition's start. */
  private boolean startsIndex(SinkRecord record) {
    boolean isChange = isChange(record);
    if (isChange && kafka.isPresent()) {
      String topic = SinkRecordOrigin.partitionOf(record).topic();
      try (KafkaAdmin admin = kafka.get().admin()) {
        partitionCounts.requireUnchanged(topic, admin.topicId(topic), admin.partitionCount(topic));
      }
    }
    return isChange;
  }

  /**
   * Adds a change to the index of its partition. Returns empty if the change is stale.
   *
   * @throws DecodeException if the row belongs to another table, and the sink does not merge tables
   * @throws ConnectException as {@link #requireComparableKeys} does
   */
  public Optional<LatestChange> add(SinkRecord record, ChangedRowKey rowKey) {
    Optional<LatestChange> latest = add(indexes.indexFor(record), record, rowKey);
    requireComparableKeys(
        record, rowKey.destination(), ConnectJsonWriter.headerText(record, RowHeaders.TABLE));
    return latest;
  }

  private Optional<LatestChange> add(
      MappedDedupIndex index, SinkRecord record, ChangedRowKey rowKey) {
    return add(index, record, hashOf(rowKey.text()), tableOf(record));
  }

  /**
   * Stops the sink if tables share a destination, and the index may lack a key that one of them
   * has. That is no fault of the record, so it is never a dead letter.
   */
  void requireComparableKeys(SinkRecord record, String destination, @Nullable String table) {
    if (mergesTables || table == null) {
      return;
    }
    Optional<String> other = sources.add(record, destination, table);
    if (other.isPresent() && indexes.mayLackEarlierRecords(record)) {
      throw new ConnectException(
          ("%s and %s share a destination, and at %s the sink no longer knows all earlier keys, so"
                  + " a row of one could replace a row of the other. If no key is in two tables, as"
                  + " with shards, set merge_tables: true. Otherwise give each table its own"
                  + " destination")
              .formatted(other.get(), table, SinkRecordOrigin.describe(record)));
    }
  }

  /** Adds any record. A record that changes no known row is never stale. */
  Optional<LatestChange> add(SinkRecord record) {
    DedupKeyHash hash = prefetched == null ? null : prefetched.take(record);
    if (hash != null) {
      return add(indexes.indexFor(record), record, hash, tableOf(record));
    }
    Optional<ChangedRowKey> rowKey = isChange(record) ? rowKeyOf.apply(record) : Optional.empty();
    return rowKey.isPresent()
        ? add(indexes.indexFor(record), record, rowKey.get())
        : Optional.of(new LatestChange(0, sequenceOf(record)));
  }

  /** Makes {@link #add(SinkRecord)} faster for the records of a prepared batch. */
  void prefetch(Collection<SinkRecord> batch) {
    prefetched = new BatchKeyHashes(batch, this::rowKeyOrNull, indexes);
  }

  private @Nullable String rowKeyOrNull(SinkRecord record) {
    try {
      return !NoRowMarker.matches(record) && isChange(record)
          ? rowKeyOf.apply(record).map(ChangedRowKey::text).orElse(null)
          : null;
    } catch (DataException | DecodeException thrownAgainByAdd) {
      return null;
    }
  }

  /** The record's timestamp in microseconds. The offset supplies the last three digits. */
  static long sequenceOf(SinkRecord record) {
    return requireNonNullElse(record.timestamp(), 0L) * 1000 + record.originalKafkaOffset() % 1000;
  }

  /** Call this when the task loses these partitions, or seeks in them. */
  public void reset(Collection<TopicPartition> partitions) {
    indexes.reset(partitions);
    sources.reset(partitions);
  }

  @Override
  public void close() {
    indexes.close();
    if (transforms != null) {
      transforms.close();
    }
  }

  /** Identifies a row by its table and its record key. */
  public static Optional<ChangedRowKey> keyOf(SinkRecord record) {
    return keyOf(record, String.valueOf(ConnectJsonWriter.headerText(record, RowHeaders.TABLE)));
  }

  /** Identifies a row of this table by its record key. */
  public static Optional<ChangedRowKey> keyOf(SinkRecord record, String table) {
    return Optional.ofNullable(record.key())
        .map(key -> new String(ConnectJsonWriter.jsonOf(record.keySchema(), key), UTF_8))
        .map(key -> new ChangedRowKey(table, key));
  }

  private long tableOf(SinkRecord change) {
    String table = mergesTables ? null : ConnectJsonWriter.headerText(change, RowHeaders.TABLE);
    if (table == null) {
      return 0;
    }
    CRC32 checksum = new CRC32();
    checksum.update(table.getBytes(UTF_8));
    String op = ConnectJsonWriter.headerText(change, RowHeaders.OP);
    boolean deletes =
        change.value() == null || (op != null && ChangeOperation.ofCode(op).isRetraction());
    return (checksum.getValue() + 1) * (deletes ? -1 : 1);
  }

  /** Runs the sink's transforms first, because they may drop the record or change its row key. */
  private void reload(MappedDedupIndex index, ConsumerRecord<byte[], byte[]> raw) {
    if (raw.headers().lastHeader(RowHeaders.OP) == null) {
      return;
    } else if (transforms == null) {
      transforms = new SinkTransformSimulator(config);
    }
    try {
      transforms
          .apply(raw, new SchemaAndValue(null, raw.key()), new SchemaAndValue(null, raw.value()))
          .ifPresent(row -> rowKeyOf.apply(row).ifPresent(rowKey -> reload(index, row, rowKey)));
    } catch (DataException | DecodeException notWritten) {
      // The sink dead-lettered this record, or its offset was skipped.
    }
  }

  private void reload(MappedDedupIndex index, SinkRecord row, ChangedRowKey rowKey) {
    add(index, row, rowKey);
    String table = ConnectJsonWriter.headerText(row, RowHeaders.TABLE);
    if (!mergesTables && table != null) {
      sources.addEarlier(rowKey.destination(), table);
    }
  }
}
