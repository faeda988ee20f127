package dev.weir.iceberg.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.weir.iceberg.options.IcebergOptions.IcebergWriteMode;
import dev.weir.kafka.VersionedJsonCodec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * What a table stores about one sink. It is a table property, so it outlives expired snapshots, and
 * it changes only together with a snapshot.
 *
 * @param offsets by {@link #partitionId}, the offset after the last record that the table has
 */
public record IcebergSinkState(
    @JsonProperty("version") int version,
    @JsonProperty("write_mode") IcebergWriteMode writeMode,
    @JsonProperty("offsets") Map<String, Long> offsets) {
  /** In a snapshot's summary, names the connector that committed it. */
  public static final String SUMMARY_KEY = "weir.sink";

  private static final int VERSION = 1;
  private static final String PREFIX = "weir.sink.";

  /** A sink that had a control topic left this property. */
  private static final String WRITER_PREFIX = "weir.writer.";

  public static IcebergSinkState empty(IcebergWriteMode mode) {
    return new IcebergSinkState(VERSION, mode, Map.of());
  }

  public static Optional<IcebergSinkState> read(Map<String, String> properties, String connector) {
    String name = "the table property " + PREFIX + connector;
    return Optional.ofNullable(properties.get(PREFIX + connector))
        .map(
            json ->
                VersionedJsonCodec.read(
                    json.getBytes(UTF_8), IcebergSinkState.class, VERSION, name));
  }

  /**
   * The state that a task writes by, which is empty before the sink's first commit.
   *
   * @throws ConnectException if someone has removed the state of a sink that appends
   */
  public static IcebergSinkState readOrEmpty(
      TableMetadata table, String connector, IcebergWriteMode mode) {
    Optional<IcebergSinkState> stored = read(table.properties(), connector);
    if (stored.isEmpty()
        && mode == IcebergWriteMode.APPEND
        && table.snapshots().stream()
            .map(Snapshot::summary)
            .anyMatch(summary -> summary != null && connector.equals(summary.get(SUMMARY_KEY)))) {
      throw new ConnectException(
          ("the table property %s was removed, so the sink cannot tell which rows the table has."
                  + " Restore it from the last metadata file that has it. To continue from the"
                  + " consumer group's offsets, which can append rows twice, set it to %s")
              .formatted(PREFIX + connector, empty(mode).toJson()));
    }
    return stored.orElse(empty(mode));
  }

  /** The connectors that have written to a table. */
  public static Set<String> writersOf(Table table) {
    Set<String> connectors = new TreeSet<>();
    for (String prefix :
        table.currentSnapshot() == null ? List.of(PREFIX) : List.of(PREFIX, WRITER_PREFIX)) {
      connectors.addAll(PropertyUtil.propertiesWithPrefix(table.properties(), prefix).keySet());
    }
    return connectors;
  }

  /** Offsets restart in a recreated topic, so a partition is known by its topic's id. */
  public static String partitionId(String topicId, int partition) {
    return topicId + ":" + partition;
  }

  public boolean hasTopic(String topicId) {
    return offsets.keySet().stream().anyMatch(id -> id.startsWith(topicId + ":"));
  }

  public long nextOffset(String partitionId) {
    return offsets.getOrDefault(partitionId, 0L);
  }

  public IcebergSinkState with(Map<String, Long> newOffsets) {
    Map<String, Long> all = new TreeMap<>(offsets);
    all.putAll(newOffsets);
    return new IcebergSinkState(VERSION, writeMode, all);
  }

  public Map<String, String> toProperties(String connector) {
    return Map.of(PREFIX + connector, toJson());
  }

  private String toJson() {
    return new String(VersionedJsonCodec.write(this), UTF_8);
  }
}
