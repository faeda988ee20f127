package dev.weir.kafkaconnector.sink;

import dev.weir.connector.ConnectorState;
import dev.weir.connector.TaskId;
import dev.weir.kafka.KafkaAdmin;
import dev.weir.kafka.StreamTopics;
import dev.weir.kafkaconnector.sink.transaction.KafkaTransactionSession;
import dev.weir.kafkaconnector.sink.transaction.RecordedTransactionSession;
import dev.weir.kafkaconnector.sink.transaction.SinkTransactionalId;
import dev.weir.kafkaconnector.sink.transaction.TargetTopic;
import dev.weir.options.InvalidOptionException;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;

/** Looks up a sink's topics, on the cluster that it reads and on the one that it writes. */
record SinkTopicCatalog(KafkaSinkConfig config) {
  /** A topic that the sink reads. */
  record SinkInputTopic(String id, int partitions) {}

  Optional<SinkInputTopic> findInput(String topic) {
    try (KafkaAdmin admin = config.inputCluster().admin()) {
      return admin.topicExists(topic)
          ? Optional.of(new SinkInputTopic(admin.topicId(topic), admin.partitionCount(topic)))
          : Optional.empty();
    }
  }

  /** Empty if the topic does not exist, and the sink is to create it. */
  Optional<TargetTopic> findTarget() {
    try (KafkaAdmin admin = config.targetCluster().admin()) {
      if (admin.topicExists(StreamTopics.progress(config.topic()))) {
        throw new InvalidOptionException(
            KafkaSinkConfig.TOPIC,
            "%s is the topic of a Weir stream, and weir delete --topics would delete it; write another"
                .formatted(config.topic()));
      } else if (admin.topicExists(config.topic())) {
        return Optional.of(TargetTopic.describe(admin, config.topic()));
      } else if (config.createsTopic()) {
        return Optional.empty();
      }
      throw new InvalidOptionException(
          KafkaSinkConfig.TOPIC,
          "Kafka at %s has no topic %s, or its ACLs hide it. Create it, or set create_topic: true"
              .formatted(config.targetCluster().bootstrapServers(), config.topic()));
    }
  }

  TargetTopic createTarget() {
    try (KafkaAdmin admin = config.targetCluster().admin()) {
      admin.createTopics(List.of(new NewTopic(config.topic(), Optional.empty(), Optional.empty())));
      return TargetTopic.describe(admin, config.topic());
    }
  }

  /** Topic ids show this even if the two clusters are one cluster under two addresses. */
  static void requireDistinct(SinkInputTopic input, TargetTopic target) {
    if (input.id().equals(target.id())) {
      throw new InvalidOptionException(
          KafkaSinkConfig.TOPIC,
          "the sink reads " + target.name() + " too, so it would copy its own rows for ever");
    }
  }

  /** The sinks that have an offset stored for the target topic. Kafka expires those offsets. */
  List<SinkTransactionalId> listWriters() {
    try (KafkaAdmin admin = config.targetCluster().admin()) {
      List<String> groups =
          admin.call(client -> client.listGroups().all()).stream()
              .map(GroupListing::groupId)
              .filter(group -> SinkTransactionalId.parse(group).isPresent())
              .toList();
      TopicPartition offsetHolder = new TopicPartition(config.topic(), 0);
      return groups.isEmpty()
          ? List.of()
          : admin.committedOffsets(groups).entrySet().stream()
              .filter(group -> group.getValue().containsKey(offsetHolder))
              .flatMap(group -> SinkTransactionalId.parse(group.getKey()).stream())
              .toList();
    }
  }

  String connector() {
    return TaskId.from(config.originalsStrings()).connector();
  }

  RecordedTransactionSession openSession(
      SinkInputTopic input, int partition, TargetTopic target, ConnectorState state) {
    var id = new SinkTransactionalId(connector(), input.id(), partition);
    String targetId;
    try (KafkaAdmin admin = config.targetCluster().admin()) {
      targetId = admin.topicId(target.name());
    }
    var session = new KafkaTransactionSession(config.targetCluster(), target, id);
    return new RecordedTransactionSession(session, state, id, targetId);
  }
}
