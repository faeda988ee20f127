package dev.weir.connector.dedup;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.weir.connector.ConnectorState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * Stops a sink if a topic of changes gets more partitions. A key then moves to another partition,
 * and nothing orders its changes there with its earlier ones.
 */
final class PartitionCountGuard {
  private static final String KEY_PREFIX = "partitions/";

  private final ConnectorState state;
  private final Map<String, FirstPartitionCount> counts = new HashMap<>();

  record FirstPartitionCount(@JsonProperty("partitions") int partitions) {}

  PartitionCountGuard(ConnectorState state) {
    this.state = state;
  }

  /** The first call for a topic stores its count. A recreated topic has another {@code topicId}. */
  void requireUnchanged(String topic, String topicId, int partitions) {
    String key = KEY_PREFIX + topic + "/" + topicId;
    if (!counts.containsKey(key)) {
      counts.putAll(state.read(KEY_PREFIX, FirstPartitionCount.class));
    }
    FirstPartitionCount first = counts.get(key);
    if (first == null) {
      FirstPartitionCount count = new FirstPartitionCount(partitions);
      state.update(Map.of(key, count), List.of());
      counts.put(key, count);
    } else if (partitions > first.partitions()) {
      throw new ConnectException(
          ("the topic %s has grown from %d to %d partitions, so keys have moved, and an older"
               + " change could win over a newer one. Start over with a new stream name,"
               + " fresh_start: true and an empty destination. If the sink keeps only current rows,"
               + " and had no lag when the topic grew, you can instead delete the topic %s and"
               + " restart the sink")
              .formatted(topic, first.partitions(), partitions, state.topicName()));
    }
  }
}
