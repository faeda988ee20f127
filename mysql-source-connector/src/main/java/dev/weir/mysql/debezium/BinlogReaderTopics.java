package dev.weir.mysql.debezium;

import dev.weir.kafka.CompactedStateTopic;
import dev.weir.kafka.KafkaAdmin;
import dev.weir.kafka.KafkaClientFactory;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.TopicConfig;

/** The topics that Debezium needs, beside the reader's state topic. */
public record BinlogReaderTopics(String connector) {
  /** Debezium's schema history: each table's definition at each binlog position. */
  public String history() {
    return prefix() + ".schema-history";
  }

  public String prefix() {
    return CompactedStateTopic.prefixOf(connector);
  }

  public void create(KafkaClientFactory kafka) {
    Map<String, String> keepForever =
        Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_DELETE,
            TopicConfig.RETENTION_MS_CONFIG,
            "-1",
            TopicConfig.RETENTION_BYTES_CONFIG,
            "-1");
    try (KafkaAdmin admin = kafka.admin()) {
      admin.createTopics(
          List.of(new NewTopic(history(), Optional.of(1), Optional.empty()).configs(keepForever)));
    }
  }
}
