package dev.weir.kafka;

import static dev.weir.kafka.KafkaClientFactory.MAX_RECORD_BYTES;

import dev.weir.options.InvalidOptionException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.TopicConfig;

/** The names and settings of a stream's topic and its internal topics. */
public final class StreamTopics {
  /** The segment size for topics with short retention. It is Confluent Cloud's minimum. */
  public static final int SEGMENT_BYTES = 50 << 20;

  private StreamTopics() {}

  public static String deadLetters(String topic) {
    return topic + ".dead-letters";
  }

  public static String audit(String topic) {
    return topic + ".audit-reports";
  }

  public static String progress(String topic) {
    return topic + ".progress";
  }

  /** Where a source that copies other topics has started to read them. */
  public static String startOffsets(String topic) {
    return topic + ".start-offsets";
  }

  /** What a connector must remember, and cannot keep in Connect's offsets. */
  public static String connectorState(String connector) {
    return CompactedStateTopic.prefixOf(connector) + ".connector-state";
  }

  /** The connector whose {@link #connectorState} has this name, if any. */
  public static Optional<String> connectorOfState(String topic) {
    return Optional.of(topic.replaceFirst("\\.[^.]*$", ""))
        .filter(connector -> connectorState(connector).equals(topic));
  }

  /** The stream's topic. It accepts Weir's largest record, unless {@code configs} sets a limit. */
  public static NewTopic streamTopic(
      String topic,
      Optional<Integer> partitions,
      Optional<Short> replicas,
      Map<String, String> configs) {
    Map<String, String> merged = new HashMap<>(configs);
    merged.putIfAbsent(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, Integer.toString(MAX_RECORD_BYTES));
    return new NewTopic(topic, partitions, replicas).configs(merged);
  }

  /** The dead-letter and progress topics. Each has one partition. */
  public static List<NewTopic> internalTopics(String topic, Optional<Short> replicas) {
    return List.of(
        deadLetterTopic(deadLetters(topic), replicas),
        new NewTopic(progress(topic), Optional.of(1), replicas));
  }

  /** It accepts large records, because a source's report lists every row that it filtered. */
  public static NewTopic auditTopic(String name, Optional<Short> replicas) {
    return streamTopic(name, Optional.of(1), replicas, Map.of());
  }

  /** Dead letters never expire. */
  public static NewTopic deadLetterTopic(String name, Optional<Short> replicas) {
    var configs =
        Map.of(TopicConfig.RETENTION_MS_CONFIG, "-1", TopicConfig.RETENTION_BYTES_CONFIG, "-1");
    return streamTopic(name, Optional.of(1), replicas, configs);
  }

  /** Accepts a legal topic name that leaves room for the internal topics' suffixes. */
  public static ConfigDef.Validator nameValidator() {
    return (key, value) -> {
      if (value != null && !value.toString().matches("[a-zA-Z0-9._-]{1,200}")) {
        throw new InvalidOptionException(
            key, "a topic name must be 1 to 200 letters, digits, dots, dashes or underscores");
      }
    };
  }

  /** The default consumer group of the operator that writes a topic. */
  public static String operatorGroup(String topic) {
    return topic + ".join";
  }
}
