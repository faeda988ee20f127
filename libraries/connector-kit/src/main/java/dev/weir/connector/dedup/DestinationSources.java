package dev.weir.connector.dedup;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.weir.connector.ConnectorState;
import dev.weir.connector.SinkRecordOrigin;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Remembers which destinations have got rows from more than one source table. A destination's first
 * two tables are stored before their rows are written, so they outlast their records in Kafka.
 */
final class DestinationSources {
  private static final String KEY_PREFIX = "table/";

  private final ConnectorState state;
  private final Map<String, String> firstTables = new HashMap<>();
  private final Map<String, String> secondTables = new HashMap<>();
  private final Map<String, DestinationSource> unstored = new HashMap<>();

  /** The partitions whose earlier owners' entries have been read. */
  private final Set<TopicPartition> loaded = new HashSet<>();

  private @Nullable TopicPartition lastPartition;

  record DestinationSource(
      @JsonProperty("destination") String destination, @JsonProperty("table") String table) {}

  DestinationSources(ConnectorState state) {
    this.state = state;
  }

  /** Returns another table whose rows the record's destination has got, if there is one. */
  Optional<String> add(SinkRecord record, String destination, String table) {
    if (lastPartition == null || !SinkRecordOrigin.isFrom(record, lastPartition)) {
      lastPartition = SinkRecordOrigin.partitionOf(record);
      if (loaded.add(lastPartition)) {
        state
            .read(KEY_PREFIX, DestinationSource.class)
            .values()
            .forEach(source -> remember(source.destination(), source.table()));
      }
    }
    addEarlier(destination, table);
    if (!unstored.isEmpty()) {
      state.update(unstored, List.of());
      unstored.clear();
    }
    String first = firstTables.get(destination);
    return Optional.ofNullable(table.equals(first) ? secondTables.get(destination) : first);
  }

  /** Adds the table of a record that is read again. The next {@link #add} stores it. */
  void addEarlier(String destination, String table) {
    if (remember(destination, table)) {
      unstored.put(
          KEY_PREFIX + destination + '\0' + table, new DestinationSource(destination, table));
    }
  }

  void reset(Collection<TopicPartition> partitions) {
    partitions.forEach(loaded::remove);
    lastPartition = null;
  }

  /** Returns whether the table is the destination's new first or second one. */
  private boolean remember(String destination, String table) {
    String first = firstTables.putIfAbsent(destination, table);
    return first == null
        || (!first.equals(table) && secondTables.putIfAbsent(destination, table) == null);
  }
}
